//! A company's network: all goes through a proxy, which wants a password and signs with its own authority.
//! Only Linux reads `SSL_CERT_FILE`.

use std::sync::{Arc, Mutex};

use matins_testkit::loopback::Loopback;
use matins_testkit::model::{Answer, StandInModel};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;

use crate::talk::*;

/// No name server knows it, so only the proxy can lead there.
const HOST: &str = "models.invalid";

fn authority(name: &str) -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, name);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

fn acceptor(authority: &CertifiedIssuer<'static, KeyPair>) -> TlsAcceptor {
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new([HOST.to_owned()]).unwrap().signed_by(&key, authority).unwrap();
    let provider = matins_net::tls::config().unwrap().crypto_provider().clone();
    let builder =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
    let config = builder.with_no_client_auth().with_single_cert(vec![certificate.der().clone()], key.into());
    Arc::new(config.unwrap()).into()
}

/// Every tunnel ends at `model`. Also gives the head of each request to the proxy.
fn proxy(acceptor: TlsAcceptor, model: &StandInModel) -> (Loopback, Arc<Mutex<Vec<String>>>) {
    let (heads, address) = (Arc::new(Mutex::new(Vec::new())), model.url().replace("http://", ""));
    let log = heads.clone();
    let tunnel = move |mut client: TcpStream| {
        let (acceptor, address, log) = (acceptor.clone(), address.clone(), log.clone());
        async move {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") {
                head.push(client.read_u8().await?.into());
            }
            log.lock().unwrap().push(head);
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
            let (mut client, mut model) =
                (acceptor.accept(client).await?, TcpStream::connect(address).await?);
            tokio::io::copy_bidirectional(&mut client, &mut model).await
        }
    };
    let server = Loopback::serve(|listener| {
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(tunnel(client));
            }
        });
    });
    (server, heads)
}

#[test]
fn a_model_is_reached_through_the_proxy_once_its_authority_is_trusted() {
    let (company, model) =
        (authority("Company"), StandInModel::start(|_| Answer::text("Hello from outside.")));
    let (proxy, heads) = proxy(acceptor(&company), &model);
    let mut home = crate::home();
    let trusted = home.scratch().join("trusted.pem");
    home.env.push(("HTTPS_PROXY".to_owned(), proxy.url().replace("//", "//ann:pw@")));
    home.env.push(("HTTP_PROXY".to_owned(), proxy.url()));
    home.env.push(("SSL_CERT_FILE".to_owned(), trusted.display().to_string()));
    let address = format!("https://{HOST}");
    let connect = ["connect", "model", "anthropic", "--api-url", &address, "--secret-stdin"];

    std::fs::write(&trusted, authority("Another").pem()).unwrap();
    assert_has(
        &home.run_with_input(&connect, "dummy-key").stderr,
        &["certificate", "If your company inspects TLS"],
    );
    std::fs::write(&trusted, company.pem()).unwrap();
    home.run_with_input(&connect, "dummy-key").succeeded();
    assert_eq!(say(&home, "Hello"), "Hello from outside.");
    let tunnels = heads.lock().unwrap().clone();
    assert_eq!(tunnels.len(), 3);
    tunnels.iter().for_each(|head| assert_has(head, &["CONNECT models.invalid:443", "Basic YW5uOnB3"]));

    let _local = Puppet::connect(&home, "local");
    super::set(&home, "tiers.medium", "local");
    assert_eq!((say(&home, "Hello").as_str(), heads.lock().unwrap().len()), ("OK.", 3));
}
