//! From what the owner typed to settings that are known to work.

use matins_domain::{Backend, Choice, Connection, Dialog, Failure, Offer, Remedy, Result, Secret, Setup};
use matins_net::http;

use super::backend::ModelApi;
use super::catalog::{self, Catalog, Listed};
use super::provider::Provider;
use super::server::Server;
use super::{DESCRIPTION, Settings, prices};

const MOST_OFFERS: usize = 500;

pub async fn connect(request: &Setup, dialog: &mut dyn Dialog) -> Result<Connection> {
    let mut server = locate(request, dialog).await?;
    let wanted = request.option("model").map(str::trim).filter(|id| !id.is_empty());
    let settings = match examine(&server, wanted, dialog).await {
        Err(failure) if failure.remedy == Remedy::SignIn && server.key.is_none() => {
            server.key = Some(ask_for_key(&server, dialog)?);
            examine(&server, wanted, dialog).await?
        }
        settings => settings?,
    };
    let name = server.provider.name().unwrap_or("model");
    let connection = Connection::new(name, DESCRIPTION.kind, &settings, server.key.clone())?;
    dialog.tell(&summary(&ModelApi { server, settings }));
    Ok(connection)
}

async fn locate(request: &Setup, dialog: &mut dyn Dialog) -> Result<Server> {
    let (provider, address) = Provider::locate(&request.target, request.option("api-url"))?;
    let key = dialog.offered_secret().map(|key| http::token(&key, "the API key")).transpose()?;
    let mut server = Server { provider, root: provider.api_root(address.clone()), key };
    if provider.is_remote() && server.key.is_none() {
        server.key = Some(ask_for_key(&server, dialog)?);
    }
    if provider == Provider::Compatible && !address.path().ends_with("/v1/") {
        // Servers differ on whether /v1 follows the address that they advertise.
        let mut other = Server { root: address.clone(), ..server.clone() };
        if other.root == server.root {
            other.root.set_path(&format!("{}v1/", address.path()));
        }
        if !has_list(&server).await? && has_list(&other).await? {
            return Ok(other);
        }
    }
    Ok(server)
}

async fn has_list(server: &Server) -> Result<bool> {
    match catalog::fetch(server).await {
        Err(failure) if failure.remedy == Remedy::Wait => Err(failure),
        Err(failure) => Ok(failure.remedy == Remedy::SignIn),
        Ok(catalog) => Ok(catalog.is_some()),
    }
}

fn ask_for_key(server: &Server, dialog: &mut dyn Dialog) -> Result<Secret> {
    http::token(&dialog.secret(&format!("the API key for {}", server.name()))?, "the API key")
}

async fn examine(server: &Server, wanted: Option<&str>, dialog: &mut dyn Dialog) -> Result<Settings> {
    match (catalog::fetch(server).await?, wanted) {
        (Some(catalog), Some(id)) => settings(server, [catalog.require(id)?; 3]),
        (Some(catalog), None) => settings(server, choose(server, &catalog, dialog)?),
        (None, Some(id)) => settings(server, [&Listed { id: id.into(), price: None, is_relayed: false }; 3]),
        (None, None) => {
            Err(Failure::fix(format_args!("there is no list of models at {}models", server.root))
                .with_fix("Check the address. If it is right, name the model with `--model`."))
        }
    }
}

fn choose<'a>(server: &Server, catalog: &'a Catalog, dialog: &mut dyn Dialog) -> Result<[&'a Listed; 3]> {
    let usual = catalog.choose();
    // Nearly all of a day's tokens go to the medium tier.
    let offer = |models: [&Listed; 3], value: &str| {
        let api = ModelApi { server: server.clone(), settings: settings(server, models)? };
        let mut ids = models.map(|model| server.quote(&model.id)).to_vec();
        ids.dedup();
        let label =
            if ids.len() > 1 { format!("Each for its job: {}", ids.join(", ")) } else { ids.concat() };
        Ok(Offer { value: value.to_owned(), label, detail: prices::daily_cost(api.price(&models[1].id)) })
    };
    let is_usual = |model: &Listed| usual.as_ref().is_ok_and(|all| all.iter().all(|it| it.id == model.id));
    let others = catalog.usable().into_iter().filter(|model| !is_usual(model)).take(MOST_OFFERS);
    let offers = usual.iter().map(|models| offer(*models, "")).chain(others.map(|it| offer([it; 3], &it.id)));
    let offers: Vec<Offer> = offers.collect::<Result<_>>()?;
    if offers.is_empty() {
        return usual;
    }
    match dialog.choose(Choice { label: "Which model?", hint: prices::TYPICAL_DAY_IN_WORDS, offers })? {
        Some(id) if !id.is_empty() => Ok([catalog.require(&id)?; 3]),
        _ => usual,
    }
}

fn settings(server: &Server, models: [&Listed; 3]) -> Result<Settings> {
    let address = server.root.to_string();
    let (target, api_url) = match server.provider.name() {
        Some(name) => {
            let usual = server.provider.api_root(Provider::locate(name, None)?.1);
            (name.to_owned(), (server.root != usual).then_some(address))
        }
        None => (address, None),
    };
    let [lite, medium, high] = models.map(|model| model.id.clone());
    let local = models.iter().any(|model| model.is_relayed).then_some(false);
    let prices = models.iter().filter_map(|model| Some((model.id.clone(), model.price?))).collect();
    Ok(Settings { target, api_url, lite, medium, high, local, prices })
}

fn summary(api: &ModelApi) -> String {
    let Settings { lite, medium, high, .. } = &api.settings;
    let models = if lite == medium && medium == high {
        format!("{medium} for all tiers")
    } else {
        format!("{lite} (lite), {medium} (medium) and {high} (high)")
    };
    let note = if api.is_local(medium) {
        " It counts as local; if the server passes requests on, set `local = false` in config.toml."
    } else if [lite, medium, high].iter().any(|model| api.price(model).is_none()) {
        " Not every price is known; you can set `prices` in config.toml."
    } else {
        ""
    };
    format!("Using {}.{note}", api.server.quote(&models))
}
