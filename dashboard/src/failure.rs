//! What is shown in place of a page that cannot be had.

use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};
use leptos::prelude::*;
use matins_domain::{Failure, Remedy};

use crate::frame::framed;
use crate::kit::{Explained, Heading, Rendered};

pub type Page = Result<Html<String>, Failed>;

pub struct Failed {
    heading: &'static str,
    status: StatusCode,
    failure: Failure,
}

impl Failed {
    pub fn not_found(failure: Failure) -> Self {
        Self { heading: "Not found", status: StatusCode::NOT_FOUND, failure }
    }
}

impl From<Failure> for Failed {
    fn from(failure: Failure) -> Self {
        let status = match failure.remedy {
            Remedy::Wait => StatusCode::SERVICE_UNAVAILABLE,
            Remedy::Rephrase => StatusCode::BAD_REQUEST,
            Remedy::Fix | Remedy::SignIn => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { heading: "This cannot be shown", status, failure }
    }
}

impl IntoResponse for Failed {
    fn into_response(self) -> Response {
        let content = view! {
            <Heading title=self.heading />
            <p class="lede"><Explained failure=self.failure /></p>
            <p><a class="button" href="/">"Back to Today"</a></p>
        };
        (self.status, framed(self.heading, "", ().rendered(), content.rendered())).into_response()
    }
}

pub async fn no_such_page() -> Failed {
    Failed::not_found(Failure::rephrase("there is no page at this address"))
}
