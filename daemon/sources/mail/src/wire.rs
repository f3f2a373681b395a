//! The bytes under an IMAP or SMTP session: TCP, TLS and a buffer.

use std::fmt::Debug;
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll};

use lettre::transport::smtp::client::AsyncTokioStream;
use matins_domain::{Explain, Failure, Result};
use tokio::io::{AsyncRead, AsyncWrite, BufStream, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;

use crate::server::Server;

/// async-imap reads 4 KiB at a time and writes a command in four pieces.
const READ_BUFFER: usize = 64 << 10;
const WRITE_BUFFER: usize = 8 << 10;

pub trait Stream: AsyncRead + AsyncWrite + Debug + Send + Sync + Unpin {}
impl<T: AsyncRead + AsyncWrite + Debug + Send + Sync + Unpin> Stream for T {}

#[derive(Debug)]
pub struct Wire {
    stream: BufStream<Box<dyn Stream>>,
    /// Is read before the stream.
    prefix: &'static [u8],
    /// Bytes so far, which tells a slow line from a dead one.
    pub received: usize,
}

pub async fn socket(server: &Server) -> Result<TcpStream> {
    let (host, port) = (server.host(), server.port());
    let socket = TcpStream::connect((host, port)).await.and_then(|it| it.set_nodelay(true).map(|()| it));
    socket.or_wait(format_args!("cannot reach {host}:{port}"))
}

pub fn silent(host: &str) -> Failure {
    Failure::wait(format_args!("{host} did not answer in time"))
}

pub fn lost(host: &str) -> Failure {
    Failure::wait(format_args!("the connection to {host} was lost"))
}

impl Wire {
    pub fn over(stream: impl Stream + 'static) -> Self {
        let stream = BufStream::with_capacity(READ_BUFFER, WRITE_BUFFER, Box::new(stream) as Box<dyn Stream>);
        Self { stream, prefix: &[], received: 0 }
    }

    /// Whatever was received in the clear and not yet read is dropped (RFC 9051 §6.2.1).
    pub async fn encrypt(self, server: &Server) -> Result<Self> {
        let host = server.host();
        let name = ServerName::try_from(host.to_owned()).or_fix(format_args!("{host} is not a host name"))?;
        let connector = TlsConnector::from(matins_net::tls::config()?);
        connector.connect(name, self.stream.into_inner()).await.map(Self::over).map_err(|error| {
            let cause = format!("no secure connection to {host}: {error}");
            match error.kind() {
                io::ErrorKind::InvalidData => Failure::fix(cause).with_fix(format_args!(
                    "Check the host and its certificate. {}",
                    server.advice_on_ports()
                )),
                _ => Failure::wait(cause),
            }
        })
    }

    pub fn starting_with(self, prefix: &'static [u8]) -> Self {
        Self { prefix, ..self }
    }
}

impl AsyncTokioStream for Wire {
    /// lettre asks for it only in its own TLS.
    fn peer_addr(&self) -> io::Result<SocketAddr> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

impl AsyncRead for Wire {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if !self.prefix.is_empty() {
            return Pin::new(&mut self.prefix).poll_read(cx, buffer);
        }
        let before = buffer.filled().len();
        let poll = Pin::new(&mut self.stream).poll_read(cx, buffer);
        self.received = self.received.wrapping_add(buffer.filled().len() - before);
        poll
    }
}

impl AsyncWrite for Wire {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
