//! The one stylesheet and the one script. Their addresses change with their content.

use std::sync::LazyLock;

use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use matins_domain::Id;

const STYLES: &str = concat!(
    include_str!("../assets/styles/base.css"),
    include_str!("../assets/styles/frame.css"),
    include_str!("../assets/styles/kit.css"),
    include_str!("../assets/styles/today.css"),
    include_str!("../assets/styles/chat.css"),
    include_str!("../assets/styles/search.css"),
    include_str!("../assets/styles/memory.css"),
    include_str!("../assets/styles/schedule.css"),
    include_str!("../assets/styles/activity.css"),
    include_str!("../assets/styles/settings.css"),
    include_str!("../assets/styles/setup.css"),
);
const SCRIPT: &str = include_str!("../assets/matins.js");

pub fn address(name: &str) -> String {
    static VERSION: LazyLock<Id> = LazyLock::new(|| Id::of(&[STYLES, SCRIPT]));
    format!("/assets/{name}?v={}", *VERSION)
}

pub async fn serve(Path(name): Path<String>) -> Response {
    let (kind, text) = match name.as_str() {
        "matins.css" => ("text/css; charset=utf-8", STYLES),
        "matins.js" => ("text/javascript; charset=utf-8", SCRIPT),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, "private, max-age=31536000, immutable")], text).into_response()
}
