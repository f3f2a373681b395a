//! Stands between the library and its socket, so that nothing it does of its own accord reaches
//! anyone but the owner. It has no option against announcing "online" or sending receipts, and the
//! socket carries only ciphertext. The one place where stanzas can be seen and stopped is the cipher.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use whatsapp_rust::wacore::libsignal::crypto::{
    CryptoProviderError, GcmInPlaceBuffer, RustCryptoProvider, SignalCryptoProvider, TransportAead,
    set_crypto_provider,
};
use whatsapp_rust::wacore_binary::marshal::{marshal, unmarshal_ref};
use whatsapp_rust::wacore_binary::util::unpack;
use whatsapp_rust::wacore_binary::{NodeContent, NodeRef};
use whatsapp_rust::{Jid, NodeBuilder};

type Result<T = ()> = std::result::Result<T, CryptoProviderError>;
type IsOwner = Arc<dyn Fn(&Jid) -> bool + Send + Sync>;

/// Requests, acknowledgements and the paging of what has waited, which end at WhatsApp's server.
const FOR_THE_SERVER: [&str; 3] = ["iq", "ack", "ib"];

static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| set_crypto_provider(Provider).is_ok());

thread_local! {
    /// The provider is the process's, while each session has a thread.
    static IS_OWNER: RefCell<Option<IsOwner>> = const { RefCell::new(None) };
}

/// It succeeds only if its first call comes before the library's first use of any cipher.
pub fn install() -> bool {
    *IS_INSTALLED
}

/// For the connections that this thread makes. Without it, none can be made.
pub fn admit_only(is_owner: impl Fn(&Jid) -> bool + Send + Sync + 'static) {
    IS_OWNER.set(Some(Arc::new(is_owner)));
}

struct Guard {
    cipher: Box<dyn TransportAead>,
    is_owner: IsOwner,
}

impl Guard {
    fn names_owner(&self, stanza: &NodeRef, attribute: &str) -> bool {
        stanza.get_attr(attribute).and_then(|value| value.to_jid()).is_some_and(|jid| (self.is_owner)(&jid))
    }

    fn may_leave(&self, stanza: &NodeRef) -> Option<()> {
        (FOR_THE_SERVER.contains(&stanza.tag.as_ref()) || self.names_owner(stanza, "to")).then_some(())
    }

    /// Another chat's message, with its content replaced by a kind that the library does not know. It
    /// then decrypts nothing, and tells only the server, which would otherwise hand it over for ever.
    fn emptied(&self, stanza: &NodeRef) -> Option<Vec<u8>> {
        if !["message", "status"].contains(&stanza.tag.as_ref()) || self.names_owner(stanza, "from") {
            return None;
        }
        let mut stanza = stanza.to_owned();
        stanza.content =
            Some(NodeContent::Nodes(vec![NodeBuilder::new("enc").attr("type", "unread").build()]));
        marshal(&stanza).ok()
    }
}

fn with_stanza<T>(frame: &[u8], look: impl FnOnce(&NodeRef) -> Option<T>) -> Option<T> {
    look(&unmarshal_ref(&unpack(frame).ok()?).ok()?)
}

impl TransportAead for Guard {
    /// The library leaves out a frame that it cannot encrypt, and goes on with the next.
    fn encrypt_in_place(&self, nonce: &[u8; 12], aad: &[u8], frame: &mut dyn GcmInPlaceBuffer) -> Result {
        with_stanza(frame.as_slice(), |stanza| self.may_leave(stanza))
            .ok_or(CryptoProviderError::BadInput)?;
        self.cipher.encrypt_in_place(nonce, aad, frame)
    }

    fn decrypt_in_place(&self, nonce: &[u8; 12], aad: &[u8], frame: &mut dyn GcmInPlaceBuffer) -> Result {
        self.cipher.decrypt_in_place(nonce, aad, frame)?;
        if let Some(emptied) = with_stanza(frame.as_slice(), |stanza| self.emptied(stanza)) {
            frame.resize(emptied.len(), 0);
            frame.as_mut_slice().copy_from_slice(&emptied);
        }
        Ok(())
    }
}

/// The library's own, but for the guard.
struct Provider;

impl SignalCryptoProvider for Provider {
    fn transport_aead(&'static self, key: &[u8; 32]) -> Result<Box<dyn TransportAead>> {
        let is_owner = IS_OWNER.with_borrow(Clone::clone).ok_or(CryptoProviderError::BackendFailed)?;
        Ok(Box::new(Guard { cipher: RustCryptoProvider.transport_aead(key)?, is_owner }))
    }

    fn aes_256_cbc_encrypt(&self, key: &[u8; 32], iv: &[u8; 16], text: &[u8], out: &mut Vec<u8>) -> Result {
        RustCryptoProvider.aes_256_cbc_encrypt(key, iv, text, out)
    }

    fn aes_256_cbc_decrypt(&self, key: &[u8; 32], iv: &[u8; 16], text: &[u8], out: &mut Vec<u8>) -> Result {
        RustCryptoProvider.aes_256_cbc_decrypt(key, iv, text, out)
    }

    fn aes_256_gcm_encrypt(
        &self,
        key: &[u8; 32],
        nonce: &[u8; 12],
        aad: &[u8],
        text: &[u8],
        out: &mut Vec<u8>,
    ) -> Result {
        RustCryptoProvider.aes_256_gcm_encrypt(key, nonce, aad, text, out)
    }

    fn aes_256_gcm_decrypt(
        &self,
        key: &[u8; 32],
        nonce: &[u8; 12],
        aad: &[u8],
        text: &[u8],
        out: &mut Vec<u8>,
    ) -> Result {
        RustCryptoProvider.aes_256_gcm_decrypt(key, nonce, aad, text, out)
    }

    fn hmac_sha256(&self, key: &[u8], input: &[u8]) -> [u8; 32] {
        RustCryptoProvider.hmac_sha256(key, input)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use whatsapp_rust::TokioRuntime;
    use whatsapp_rust::bytes::{Bytes, BytesMut};
    use whatsapp_rust::socket::NoiseSocket;
    use whatsapp_rust::wacore::handshake::NoiseCipher;
    use whatsapp_rust::wacore::net::Transport;
    use whatsapp_rust::wacore_binary::Node;

    use super::*;

    const KEY: [u8; 32] = [7; 32];
    const OWNER: &str = "15550100:2@s.whatsapp.net";
    const OTHER: &str = "15550199@s.whatsapp.net";

    /// Has the frames that were sent.
    #[derive(Default)]
    struct Server(Mutex<Vec<Bytes>>);

    #[async_trait::async_trait]
    impl Transport for Server {
        async fn send(&self, frame: Bytes) -> whatsapp_rust::anyhow::Result<()> {
            self.0.lock().unwrap().push(frame);
            Ok(())
        }

        async fn disconnect(&self) {
            panic!("the connection was given up");
        }
    }

    /// The library's own, as after the handshake.
    fn socket(server: Arc<Server>) -> NoiseSocket {
        assert!(install() && NoiseCipher::new(&KEY).is_err());
        admit_only(|jid| jid.user == "15550100");
        let cipher = || NoiseCipher::new(&KEY).unwrap();
        NoiseSocket::new(Arc::new(TokioRuntime), server, cipher(), cipher())
    }

    fn stanza(tag: &'static str, attribute: &'static str, value: &str, size: usize) -> Node {
        let content = NodeBuilder::new("enc").attr("type", "msg").bytes(vec![1; size]).build();
        NodeBuilder::new(tag).attr("id", "A1").attr(attribute, value).children([content]).build()
    }

    fn nonce(place: usize) -> [u8; 12] {
        [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, place as u8]
    }

    #[tokio::test]
    async fn nothing_leaves_for_others_and_the_connection_goes_on() {
        let server = Arc::new(Server::default());
        let (socket, mut expected) = (socket(server.clone()), Vec::new());
        for (stanza, leaves) in [
            (stanza("presence", "type", "available", 1), false),
            (stanza("message", "to", OWNER, 1), true),
            (stanza("receipt", "to", OTHER, 1), false),
            (stanza("ack", "to", OTHER, 1), true),
            // The library encrypts a large frame on another thread.
            (stanza("message", "to", "1203@g.us", 20_000), false),
            (stanza("message", "to", OWNER, 20_000), true),
        ] {
            let frame = marshal(&stanza).unwrap();
            assert_eq!(socket.encrypt_and_send(frame.clone().into()).await.is_ok(), leaves, "{}", stanza.tag);
            expected.extend(leaves.then_some(frame));
        }
        let open = |(place, frame): (usize, &Bytes)| {
            let mut plain = Vec::new();
            RustCryptoProvider
                .aes_256_gcm_decrypt(&KEY, &nonce(place), b"", &frame[3..], &mut plain)
                .unwrap();
            plain
        };
        assert_eq!(server.0.lock().unwrap().iter().enumerate().map(open).collect::<Vec<_>>(), expected);
    }

    #[tokio::test]
    async fn the_library_gets_no_content_of_another_chat() {
        let socket = socket(Arc::default());
        for (place, (tag, from, kind)) in [
            ("message", OWNER, "msg"),
            ("message", OTHER, "unread"),
            ("message", "1203@g.us", "unread"),
            ("status", "status@broadcast", "unread"),
            ("notification", OTHER, "msg"),
        ]
        .into_iter()
        .enumerate()
        {
            let (plain, mut sealed) = (marshal(&stanza(tag, "from", from, 50)).unwrap(), Vec::new());
            RustCryptoProvider.aes_256_gcm_encrypt(&KEY, &nonce(place), b"", &plain, &mut sealed).unwrap();
            let frame = socket.decrypt_frame(BytesMut::from(&sealed[..])).unwrap();
            let got = with_stanza(&frame, |stanza| Some(stanza.to_owned())).unwrap();
            let [content] = got.children().unwrap() else { panic!("{got:?}") };
            let value = |node: &Node, name| node.attrs.get(name).unwrap().as_str().into_owned();
            assert_eq!([value(&got, "id"), value(&got, "from"), value(content, "type")], ["A1", from, kind]);
            assert_eq!(content.content.is_none(), kind == "unread");
        }
    }
}
