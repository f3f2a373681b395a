//! Which addresses are on the public internet, by IANA's special-purpose registries (RFC 6890).

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// What sets the address apart, as in "it is …", or `None` if it is public.
pub fn special_use(address: IpAddr) -> Option<&'static str> {
    match address {
        IpAddr::V4(address) => special_v4(address),
        IpAddr::V6(address) => special_v6(address),
    }
}

const LOOPBACK: &str = "a loopback address";
const PRIVATE: &str = "a private address";
const LINK_LOCAL: &str = "a link-local address";
const MULTICAST: &str = "a multicast address";
const RESERVED: &str = "a reserved address";

fn special_v4(address: Ipv4Addr) -> Option<&'static str> {
    match address.octets() {
        _ if address.is_loopback() => Some(LOOPBACK),
        _ if address.is_private() => Some(PRIVATE),
        _ if address.is_link_local() => Some(LINK_LOCAL),
        _ if address.is_multicast() => Some(MULTICAST),
        _ if address.is_documentation() => Some(RESERVED),
        // RFC 6598's shared space: carriers' NAT, and Tailscale.
        [100, 64..128, ..] => Some(PRIVATE),
        // Azure serves each machine's configuration here, though the range is public.
        [168, 63, 129, 16] => Some(PRIVATE),
        [0 | 240.., ..] | [192, 0, 0, _] | [192, 88, 99, _] | [198, 18 | 19, ..] => Some(RESERVED),
        _ => None,
    }
}

fn special_v6(address: Ipv6Addr) -> Option<&'static str> {
    let [.., a, b, c, d] = address.octets();
    match address.segments() {
        // Mapped and NAT64 (RFC 6052) addresses lead to the IPv4 address that they end in.
        [0, 0, 0, 0, 0, 0xffff, ..] | [0x64, 0xff9b, 0, 0, 0, 0, ..] => special_v4([a, b, c, d].into()),
        _ if address.is_loopback() => Some(LOOPBACK),
        _ if address.is_unique_local() => Some(PRIVATE),
        _ if address.is_unicast_link_local() => Some(LINK_LOCAL),
        _ if address.is_multicast() => Some(MULTICAST),
        // Tunnels to IPv4: Teredo (in the IETF's own block), 6to4 and ISATAP.
        [0x2001, ..0x200, ..] | [0x2002, ..] | [.., 0 | 0x200, 0x5efe, _, _] => Some(RESERVED),
        // For documentation.
        [0x2001, 0xdb8, ..] | [0x3fff, ..0x1000, ..] => Some(RESERVED),
        [0x2000..0x4000, ..] => None,
        _ => Some(RESERVED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(addresses: &str, expected: Option<&str>) {
        for address in addresses.split_whitespace() {
            assert_eq!(special_use(address.parse().unwrap()), expected, "{address}");
        }
    }

    #[test]
    fn special_ranges_are_named_from_end_to_end() {
        check("127.0.0.0 127.255.255.255 ::1 ::ffff:127.0.0.1 64:ff9b::7f00:1", Some(LOOPBACK));
        check(
            "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 192.168.255.255 100.64.0.0
             100.127.255.255 168.63.129.16 fc00:: fdff::1 ::ffff:10.0.0.1 64:ff9b::192.168.0.1",
            Some(PRIVATE),
        );
        check("169.254.0.0 169.254.255.255 fe80::1 febf::1 ::ffff:169.254.0.1", Some(LINK_LOCAL));
        check("224.0.0.0 239.255.255.255 ff02::1 ff0e::1", Some(MULTICAST));
        check(
            "0.0.0.0 0.255.255.255 192.0.0.0 192.0.0.255 192.0.2.1 192.88.99.1 198.18.0.0 198.19.255.255
             198.51.100.1 203.0.113.1 240.0.0.0 255.255.255.255 :: ::127.0.0.1 ::ffff:0:10.0.0.1
             ::ffff:0.0.0.0 64:ff9b:1::1 100::1 1fff::1 2001::1 2001:1ff::1 2001:db8::1 2002:7f00:1::
             2600::5efe:10.0.0.1 2600::200:5efe:10.0.0.1 3fff::1 3fff:fff::1 4000::1 5f00::1 fec0::1",
            Some(RESERVED),
        );
    }

    #[test]
    fn their_neighbours_are_public() {
        check(
            "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0
             169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.167.255.255 192.169.0.0
             198.17.255.255 198.20.0.0 223.255.255.255 2001:200::1 2001:db9::1 2003::1 2600::1
             3fff:1000::1 ::ffff:11.0.0.0 64:ff9b::11.0.0.0",
            None,
        );
    }
}
