//! What went wrong with a server, sorted by what to do next. No address is quoted, as it may be a secret.

use matins_domain::text::one_line;
use matins_domain::{Failure, Remedy};
use matins_net::http;
use reqwest::StatusCode;
use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;

use super::settings::Launch;

pub const LARGEST_MESSAGE: usize = 8 << 20;
const LONGEST_QUOTE: usize = 300;

type HttpError = StreamableHttpError<reqwest::Error>;

pub fn at_start(error: &ClientInitializeError) -> Failure {
    match error {
        ClientInitializeError::TransportError { error, .. } => of_transport(error),
        ClientInitializeError::ConnectionClosed(_) => stopped(),
        ClientInitializeError::JsonRpcError(error) => refused(&error.message),
        ClientInitializeError::NoCompatibleProtocolVersion { .. } => {
            Failure::fix("the server speaks no version of MCP that Matins does")
        }
        _ => garbled(),
    }
}

pub fn in_use(error: &ServiceError) -> Failure {
    match error {
        ServiceError::TransportSend(error) => of_transport(error),
        ServiceError::TransportClosed | ServiceError::Cancelled { .. } => stopped(),
        ServiceError::McpError(error) => refused(&error.message),
        ServiceError::ResponseTooLarge { .. } => too_large(),
        ServiceError::ListPaginationExceeded { .. } => {
            Failure::fix("the server's list of tools does not end")
        }
        _ => garbled(),
    }
}

/// Whether the request is known not to have reached the tool.
pub fn was_turned_away(error: &ServiceError) -> bool {
    let ServiceError::TransportSend(error) = error else { return false };
    match error.error.downcast_ref::<HttpError>() {
        Some(HttpError::Client(error)) => error.is_connect(),
        Some(error) => status_of(error).is_some_and(|status| status.is_client_error()),
        None => false,
    }
}

/// Makes a failure fit to show, with the telling line of what the program wrote to its standard error.
pub fn quoting(launch: &Launch, failure: Failure, noise: &str) -> Failure {
    let noise = launch.without_secrets(noise);
    // Node ends with a stack and its own version.
    let mut lines = noise.lines().rev().filter(|line| !line.trim().is_empty());
    let is_complaint = |line: &&str| line.to_lowercase().contains("error") && !line.starts_with(' ');
    let said = lines.clone().find(is_complaint).or_else(|| lines.next());
    let said = said.map(|line| format!("; it said: {}", one_line(line, LONGEST_QUOTE))).unwrap_or_default();
    Failure { cause: one_line(&launch.without_secrets(&failure.cause), LONGEST_QUOTE) + &said, ..failure }
}

fn of_transport(error: &DynamicTransportError) -> Failure {
    match error.error.downcast_ref::<HttpError>() {
        None => stopped(),
        Some(HttpError::Client(error)) => http::transport_failure(error),
        Some(HttpError::ResponseBodyTooLarge { .. }) => too_large(),
        Some(HttpError::UnexpectedContentType(_) | HttpError::Deserialize(_)) => garbled(),
        Some(error) => status_of(error).map_or_else(|| Failure::wait("the server broke off"), of_status),
    }
}

fn status_of(error: &HttpError) -> Option<StatusCode> {
    match error {
        HttpError::AuthRequired(_) => Some(StatusCode::UNAUTHORIZED),
        HttpError::InsufficientScope(_) => Some(StatusCode::FORBIDDEN),
        HttpError::HttpStatus(error) => StatusCode::from_u16(error.status).ok(),
        // rmcp has the other statuses only in words.
        HttpError::UnexpectedServerResponse(text) => text.strip_prefix("HTTP ")?.get(..3)?.parse().ok(),
        _ => None,
    }
}

fn of_status(status: StatusCode) -> Failure {
    let failure = http::status_failure(status, &format!("the server answered {status}"));
    match failure.remedy {
        Remedy::SignIn => failure.with_fix(
            "Give a token that it takes as the secret. If it signs you in only through a browser, \
             connect the command `npx -y mcp-remote URL` instead.",
        ),
        Remedy::Fix => failure.with_fix(
            "Check the address, which often ends in /mcp. Matins follows no redirect, and does not speak the older SSE transport.",
        ),
        _ => failure,
    }
}

fn stopped() -> Failure {
    Failure::wait("the server stopped without answering")
}

fn refused(message: &str) -> Failure {
    Failure::fix(format_args!("the server refused: {message}"))
}

fn garbled() -> Failure {
    Failure::fix("the server's answer is not MCP")
}

fn too_large() -> Failure {
    Failure::fix(format_args!("the server sent more than the limit of {} MiB", LARGEST_MESSAGE >> 20))
}
