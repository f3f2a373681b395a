//! The folder browser. Where it stands is in the page's address.

use std::path::Path;

use leptos::prelude::*;
use matins_actions::read::FolderListing;
use matins_domain::{Id, Result};

use crate::kit::Rendered;
use crate::kit::{Icon, refusal};

const FORM: &str = "browsing";

/// The form that every button of the browser sends, with the fields that the page needs besides.
pub fn browsing(fields: AnyView) -> AnyView {
    view! { <form id=FORM data-instant hidden>{fields}</form> }.rendered()
}

pub fn browse_button() -> AnyView {
    view! { <button form=FORM name="browse" value="~"><Icon name="folder" />"Browse folders"</button> }
        .rendered()
}

/// `choose` gives the form that takes the folder.
pub fn browser(listing: Result<FolderListing>, choose: impl FnOnce(&Path) -> AnyView) -> AnyView {
    let FolderListing { path, names, has_more } = match listing {
        Ok(listing) => listing,
        Err(failure) => {
            return view! { <div class="stack">{refusal(failure)}<div class="row">{browse_button()}</div></div> }.rendered();
        }
    };
    let to = |path: &Path, label: AnyView| {
        view! { <li><button form=FORM name="browse" value=path.display().to_string()>{label}</button></li> }
            .rendered()
    };
    let crumb =
        |path: &Path| to(path, path.file_name().unwrap_or(path.as_os_str()).display().to_string().rendered());
    let mut crumbs: Vec<AnyView> = path.ancestors().map(crumb).collect();
    crumbs.reverse();
    let note = match (names.is_empty(), has_more) {
        (_, true) => Some("There are more than can be shown. Type the path instead."),
        (true, _) => Some("There are no folders in here."),
        _ => None,
    };
    let row = |name: String| {
        to(&path.join(&name), view! { <Icon name="folder" /><span dir="auto">{name}</span> }.rendered())
    };
    // An id of its own has each folder's list start at the top.
    let id = format!("in-{}", Id::of(&[path.as_os_str().as_encoded_bytes()]));
    view! {
        <section class="folders" id="folders" aria-label="Folders">
            <ol>{crumbs}</ol>
            <ul id=id>
                {names.into_iter().map(row).collect_view()}
                {note.map(|note| view! { <li class="small">{note}</li> })}
            </ul>
            <div class="row">{choose(&path)}<button class="quiet" form=FORM>"Cancel"</button></div>
        </section>
    }
    .rendered()
}
