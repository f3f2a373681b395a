//! One run of a server, on a thread of its own: callers' runtimes last for only one action.

use std::io::ErrorKind;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use matins_child::Tree;
use matins_domain::{Explain, Failure, Result};
use matins_net::{http, path};
use rmcp::model::{ClientCapabilities, ClientConfig, Implementation, ProtocolVersion};
use rmcp::service::{
    ClientCacheConfig, ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{Peer, RoleClient};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, Command};
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;
use url::Url;

use super::complaint::{self, LARGEST_MESSAGE};
use super::settings::Launch;
use super::target::Target;

/// `npx` and `uvx` download the server the first time.
const PATIENCE_AT_START: Duration = Duration::from_secs(90);
const PATIENCE_AT_END: Duration = Duration::from_secs(2);
const NOISE_KEPT: usize = 4096;

/// All of Matins's environment that a server gets: how to find programs, the home folder and the network.
#[rustfmt::skip]
const INHERITED: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_ALL", "TZ", "TMPDIR",
    "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
    "ALL_PROXY", "all_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
    "APPDATA", "LOCALAPPDATA", "USERPROFILE", "SYSTEMROOT", "COMSPEC", "PATHEXT", "PROGRAMFILES", "TEMP",
];

/// The server is stopped when this is dropped.
pub struct Running {
    pub peer: Peer<RoleClient>,
    noise: Noise,
    /// Each message puts off the moment at which it counts as idle.
    uses: watch::Sender<()>,
}

/// The end of what a program has written to its standard error.
#[derive(Clone)]
struct Noise(watch::Receiver<Vec<u8>>);

struct Started {
    service: RunningService<RoleClient, ClientConfig>,
    program: Option<Tree>,
    noise: Noise,
}

impl Running {
    /// `when_idle` is called after each stretch without a use, and is to drop it.
    pub async fn start(launch: Arc<Launch>, when_idle: impl Fn() + Send + 'static) -> Result<Self> {
        let (tell, told) = oneshot::channel();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.or_wait("cannot start a runtime")?;
        let keep = move || {
            runtime.block_on(keep(&launch, tell, when_idle));
            runtime.shutdown_background();
        };
        std::thread::Builder::new().name("mcp".into()).spawn(keep).or_wait("cannot start a thread")?;
        told.await.or_wait("the server's start was cut short")?
    }

    pub fn note_use(&self) {
        self.uses.send_replace(());
    }

    pub async fn last_words(&self) -> String {
        self.noise.last_words().await
    }
}

async fn keep(launch: &Launch, mut tell: oneshot::Sender<Result<Running>>, when_idle: impl Fn()) {
    let started = tokio::select! {
        started = start(launch) => started,
        () = tell.closed() => return,
    };
    let Started { mut service, program, noise } = match started {
        Ok(started) => started,
        Err(failure) => return drop(tell.send(Err(failure))),
    };
    // A cached list would hide that a tool has changed.
    service.peer().set_response_cache_config(ClientCacheConfig::disabled()).await;
    let (uses, mut used) = watch::channel(());
    drop(tell.send(Ok(Running { peer: service.peer().clone(), noise, uses })));
    loop {
        match timeout(launch.idle, used.changed()).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => break,
            Err(_) => when_idle(),
        }
    }
    // The end of its input is how a server is asked to stop. Dropping the tree ends one that does not.
    let _ = service.close_with_timeout(PATIENCE_AT_END).await;
    if let Some(mut program) = program {
        let _ = timeout(PATIENCE_AT_END, program.wait()).await;
    }
}

/// The older handshake comes first, since some servers die of a request that they do not know.
async fn start(launch: &Launch) -> Result<Started> {
    match attempt(launch, ClientLifecycleMode::Initialize).await {
        Err(Refusal { failure, is_of_handshake: true }) => {
            let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
            attempt(launch, ClientLifecycleMode::Discover { preferred_versions }).await.map_err(|_| failure)
        }
        outcome => outcome.map_err(|refusal| refusal.failure),
    }
}

struct Refusal {
    failure: Failure,
    is_of_handshake: bool,
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self { failure, is_of_handshake: false }
    }
}

async fn attempt(launch: &Launch, lifecycle: ClientLifecycleMode) -> Result<Started, Refusal> {
    // No capability: a server can neither use the owner's model, nor learn of folders, nor put questions.
    let identity = Implementation::new("matins", env!("CARGO_PKG_VERSION"));
    let client = ClientConfig::new(ClientCapabilities::default(), identity)
        .with_protocol_version(ProtocolVersion::V_2025_11_25);
    let (handshake, program, noise) = match &launch.target {
        Target::Address(url) => {
            let handshake = client.serve_with_lifecycle(remote(launch, url)?, lifecycle);
            (timeout(launch.timeout, handshake).await, None, Noise::of(None))
        }
        Target::Command(words) => {
            let mut program = spawn(launch, words)?;
            let (noise, pipes) =
                (Noise::of(program.stderr.take()), program.stdout.take().zip(program.stdin.take()));
            let (output, input) = pipes.ok_or_else(|| Failure::wait("the server has no pipes"))?;
            let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(LARGEST_MESSAGE);
            let handshake = client.serve_with_lifecycle(transport, lifecycle);
            (timeout(launch.timeout.max(PATIENCE_AT_START), handshake).await, Some(program), noise)
        }
    };
    let (failure, is_of_handshake) = match handshake {
        Ok(Ok(service)) => return Ok(Started { service, program, noise }),
        Ok(Err(error)) => (
            complaint::at_start(&error),
            matches!(
                error,
                ClientInitializeError::JsonRpcError(_)
                    | ClientInitializeError::UncorrelatedErrorResponse { .. }
            ),
        ),
        Err(_) => (Failure::wait("the server did not answer in time, or does not speak MCP"), false),
    };
    Err(Refusal { failure: complaint::quoting(launch, failure, &noise.last_words().await), is_of_handshake })
}

fn remote(launch: &Launch, url: &Url) -> Result<StreamableHttpClientTransport<reqwest::Client>> {
    // A redirect would take the headers elsewhere. A call has its own time limit, and a stream outlasts it.
    let client =
        http::builder()?.redirect(reqwest::redirect::Policy::none()).timeout(launch.timeout + launch.idle);
    let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
        .custom_headers(launch.headers()?.into_iter().collect())
        .max_json_response_size(LARGEST_MESSAGE)
        .max_sse_event_size(LARGEST_MESSAGE);
    Ok(StreamableHttpClientTransport::with_client(client.build().or_fix("cannot set up HTTP")?, config))
}

fn spawn(launch: &Launch, words: &[String]) -> Result<Tree> {
    let folder = launch.folder.clone().or_else(|| std::env::home_dir().filter(|home| home.is_dir()));
    let folder = folder.unwrap_or_else(|| "/".into());
    if !folder.is_dir() {
        return Err(
            Failure::fix(format_args!("the folder {} does not exist", folder.display())).in_field("folder")
        );
    }
    let mut words =
        words.iter().map(|word| if word.starts_with("~/") { path::typed(word) } else { word.into() });
    let program = words.next().unwrap_or_default();
    let mut command =
        Command::new(if program.components().count() > 1 { folder.join(&program) } else { program.clone() });
    let inherited = INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.args(words).current_dir(folder).env_clear().envs(inherited).envs(launch.values.iter().cloned());
    Tree::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped())).map_err(
        |error| match error.kind() {
            ErrorKind::NotFound => {
                Failure::fix(format_args!("there is no program \"{}\"", program.display()))
                    .with_fix("Install it, or give its full path.")
            }
            _ => Failure::fix(format_args!("cannot start {}: {error}", program.display())),
        },
    )
}

impl Noise {
    /// The pipe is read all the time, or a talkative server would block on it.
    fn of(pipe: Option<ChildStderr>) -> Self {
        let (heard, noise) = watch::channel(Vec::new());
        tokio::spawn(async move {
            let (mut pipe, mut piece) = (pipe?, vec![0; NOISE_KEPT]);
            while let Ok(length @ 1..) = pipe.read(&mut piece).await {
                heard.send_modify(|kept| {
                    kept.extend_from_slice(&piece[..length]);
                    kept.drain(..kept.len().saturating_sub(NOISE_KEPT));
                });
            }
            Some(())
        });
        Self(noise)
    }

    /// What a dying program writes may arrive after the end of its output.
    async fn last_words(&self) -> String {
        let mut noise = self.0.clone();
        let _ = timeout(Duration::from_millis(200), noise.wait_for(|_| false)).await;
        String::from_utf8_lossy(&self.0.borrow()).into_owned()
    }
}
