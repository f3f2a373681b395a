//! The running daemon: the server on this thread, the dispatcher on another.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use matins_actions::App;
use matins_config::Home;
use matins_dispatch::Dispatcher;
use matins_domain::{Explain, Failure, Result};
use tokio::net::TcpListener;

use crate::lock::{Address, Lock};
use crate::server::{self, Shared};

/// Time for the answer to `stop` to get out.
const FAREWELL: Duration = Duration::from_millis(20);

pub async fn listen(port: u16) -> Result<TcpListener> {
    (TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .await
        .or_fix(format_args!("cannot listen on port {port}")))
    .map_err(|failure: Failure| failure.with_fix("Stop what uses it, or set MATINS_PORT to another port."))
}

/// Runs until it is told to stop. `on_ready` is called once it listens.
pub async fn serve(
    home: &Home,
    lock: &Lock,
    app: Arc<App>,
    port: u16,
    on_ready: impl FnOnce(&Shared),
) -> Result<()> {
    matins_net::secrets::act_as_daemon();
    let listener = listen(port).await?;
    let port = listener.local_addr().or_fix("cannot listen")?.port();
    let mut dispatcher = Dispatcher::new(app);
    dispatcher.has_threads = true;
    let dispatcher = Arc::new(dispatcher);
    let shared = Arc::new(Shared::new(dispatcher.clone(), crate::token::of(home)?, port));

    // When `ended` is dropped, the dispatcher has died, and a daemon without it would only seem to work.
    let (ended, has_ended) = tokio::sync::oneshot::channel::<()>();
    let runtime = matins_actions::runtime()?;
    let dispatch = move || {
        let _ended = ended;
        runtime.spawn(crate::follow::follow(dispatcher.clone()));
        runtime.spawn(crate::disk::watch(dispatcher.app.clone()));
        runtime.block_on(dispatcher.serve());
    };
    std::thread::Builder::new().name("dispatch".into()).spawn(dispatch).or_wait("cannot start a thread")?;

    lock.publish(home, Address { pid: std::process::id(), port })?;
    tracing::info!("Matins {} listens on port {port}", env!("CARGO_PKG_VERSION"));
    on_ready(&shared);
    let stopped = async {
        shared.stop.notified().await;
        tokio::time::sleep(FAREWELL).await;
    };
    tokio::select! {
        served = axum::serve(listener, server::router(shared.clone())) => served.or_fix("the server failed")?,
        _ = has_ended => return Err(Failure::fix("the dispatcher has crashed").with_fix("`matins logs` says where.")),
        () = stopped => {}
        () = crate::platform::terminated() => {}
        _ = tokio::signal::ctrl_c() => {}
    }
    tracing::info!("stopped");
    Ok(())
}
