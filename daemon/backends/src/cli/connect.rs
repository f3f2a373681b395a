//! From a CLI's name to settings with which it is signed in and known to be locked down.

use std::collections::BTreeMap;
use std::path::PathBuf;

use matins_domain::{
    Choice, Connection, Dialog, Failure, Integration, ListedModel, Offer, Port, Price, Remedy, Result, Setup,
    Suggestion,
};
use serde_json::json;

use super::program::{Cli, Place, locate};
use super::vendor::{self, Billing, Vendor};
use super::{Settings, probe};
use crate::ModelIntegration;
use crate::model::{KIND, TYPICAL_DAY_IN_WORDS, daily_cost};

/// They are looked for by name, and not run.
pub fn installed() -> impl Iterator<Item = Suggestion> {
    vendor::ALL.iter().map(|vendor| vendor.facts()).filter(|facts| locate(facts, None).is_ok()).map(|facts| {
        Suggestion {
            group: Suggestion::FOUND,
            title: facts.title.to_owned(),
            detail: "With its own sign-in, and none of its tools".to_owned(),
            target: Some(facts.target.to_owned()),
        }
    })
}

/// `gemini` is Google's API, and also the program of its CLI.
pub fn point_to_namesake(typed: &str, dialog: &mut dyn Dialog) {
    let mut all = vendor::ALL.iter().map(|vendor| vendor.facts());
    if let Some(facts) = all.find(|facts| typed.trim().eq_ignore_ascii_case(facts.program))
        && locate(facts, None).is_ok()
        && dialog.offered_secret().is_none()
    {
        dialog.tell(&format!(
            "This is the API, which takes a key. For {} and its sign-in, run `matins connect model {}`.",
            facts.title, facts.target
        ));
    }
}

pub async fn connect(
    vendor: &'static dyn Vendor,
    folder: PathBuf,
    request: &Setup,
    dialog: &mut dyn Dialog,
) -> Result<Connection> {
    let facts = vendor.facts();
    let (place, key) = (Place::found(facts)?, dialog.offered_secret());
    let api_url = request.option("api-url").map(|url| url.trim().to_owned());
    let cli = Cli::new(vendor, folder, &place)?.with_own(api_url.as_deref(), key.as_ref())?;
    let metered = sign_in(&cli, None).await? == Billing::ByToken;

    let wanted = request.option("model").map(str::trim).filter(|id| !id.is_empty());
    let (tiers, prices) = choose(&cli, wanted, dialog).await?;
    let mut distinct = tiers.to_vec();
    distinct.dedup();
    for model in &distinct {
        probe::require_proof(&cli, model).await?;
    }
    let payment = if metered || !prices.is_empty() {
        "It is billed by the token."
    } else {
        "No price is known, so budget.daily_tokens limits it."
    };
    dialog.tell(&format!(
        "Using {} with {}. In a trial, it offered the model none of its own tools. {payment}",
        facts.title,
        distinct.join(", ")
    ));
    let [lite, medium, high] = tiers;
    let settings =
        Settings { target: facts.target.to_owned(), place, api_url, lite, medium, high, metered, prices };
    Connection::new(facts.target, KIND, &settings, cli.key)
}

pub async fn check(cli: &Cli, model: &str) -> Result<()> {
    sign_in(cli, Some(model)).await?;
    probe::require_proof(cli, model).await
}

/// Spends no tokens.
async fn sign_in(cli: &Cli, model: Option<&str>) -> Result<Billing> {
    if cli.borrows_sign_in() {
        return cli.vendor.sign_in(cli, model).await;
    }
    let Some(provider) = cli.facts().provider.filter(|_| cli.key.is_some()) else {
        return Ok(Billing::Unknown);
    };
    // No CLI tests a key, but the provider's list of models does. A gateway need not have one.
    let address = cli.address.as_ref().map(url::Url::as_str);
    let settings = json!({ "target": provider, "api_url": address, "lite": "", "medium": "", "high": "" });
    let api = ModelIntegration.open(&Connection::new(provider, KIND, &settings, cli.key.clone())?)?;
    match api {
        Port::Backend(api) => match api.models().await {
            Err(failure) if matches!(failure.remedy, Remedy::SignIn | Remedy::Wait) => Err(failure),
            _ => Ok(Billing::ByToken),
        },
        _ => Ok(Billing::Unknown),
    }
}

/// A model for each tier, and those of their prices that only the CLI knows.
async fn choose(
    cli: &Cli,
    wanted: Option<&str>,
    dialog: &mut dyn Dialog,
) -> Result<([String; 3], BTreeMap<String, Price>)> {
    let for_all = |id: &str| [id; 3].map(str::to_owned);
    let settled = match wanted {
        Some(id) => Some(for_all(id)),
        None => cli.vendor.usual_models(cli).await?,
    };
    let has_many_providers = cli.facts().provider.is_none() && cli.borrows_sign_in();
    let listed = if has_many_providers { cli.vendor.models(cli).await? } else { Vec::new() };
    let tiers = match settled {
        Some(tiers) => Some(tiers),
        None if listed.is_empty() => None,
        None => dialog.choose(offers(&listed))?.as_deref().map(for_all),
    };
    let is_listed = |tiers: &[String; 3]| listed.iter().any(|model| model.id == tiers[1]);
    let Some(tiers) = tiers.filter(|tiers| !has_many_providers || is_listed(tiers)) else {
        let (title, program) = (cli.facts().title, cli.facts().program);
        let cause = match wanted {
            Some(_) => format!("{title} has no such model, or is not signed in with its provider"),
            None => format!("{title} has no usual model"),
        };
        let fix = format!("Name one with `--model`, as `{program} models` or your gateway has it.");
        return Err(Failure::fix(cause).with_fix(fix).in_field("model"));
    };
    let chosen = listed.into_iter().filter(|model| tiers.contains(&model.id));
    let prices = chosen.filter_map(|model| Some((model.id, model.price?))).collect();
    Ok((tiers, prices))
}

fn offers(listed: &[ListedModel]) -> Choice {
    let offer = |model: &ListedModel| Offer {
        value: model.id.clone(),
        label: model.id.clone(),
        detail: daily_cost(model.price),
    };
    Choice { label: "Which model?", hint: TYPICAL_DAY_IN_WORDS, offers: listed.iter().map(offer).collect() }
}
