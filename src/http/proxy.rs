//! Which proxy a request goes through. The rules are curl's, except that this computer is always reached directly.
//!
//! ureq's own rules differ: it takes the first proxy variable that is set, whatever the scheme.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

use crate::environment::variable;
use crate::error::{Error, Result};

pub(super) fn for_address(address: &Uri) -> Result<Option<Proxy>> {
    let Some((name, value)) = setting_for(address, variable) else { return Ok(None) };
    // The value may hold a password, so the error only names the variable.
    let proxy = Proxy::new(&value).map_err(|_| Error::new(format!("{name} is not the address of a proxy")))?;
    Ok(Some(proxy))
}

/// The name and value of the variable that applies.
fn setting_for(address: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<(&'static str, String)> {
    let host = plain_host(address.host()?);
    let exceptions = variable("no_proxy").or_else(|| variable("NO_PROXY")).unwrap_or_default();
    if is_this_computer(&host) || is_excepted(&host, &exceptions) {
        return None;
    }
    let names: &[&str] = match address.scheme_str() {
        Some("https") => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        // Not `HTTP_PROXY`, which a web server sets from a header of the request.
        _ => &["http_proxy", "all_proxy", "ALL_PROXY"],
    };
    names.iter().find_map(|name| Some((*name, variable(name)?)))
}

/// In lower case, with no dot at either end and no brackets around an IPv6 address.
fn plain_host(host: &str) -> String {
    host.trim_matches(['.', '[', ']']).to_ascii_lowercase()
}

fn is_in_domain(host: &str, domain: &str) -> bool {
    host == domain || host.ends_with(&format!(".{domain}"))
}

fn is_this_computer(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        // Local servers often give their address as 0.0.0.0.
        Ok(number) => number.to_canonical().is_loopback() || number.is_unspecified(),
        Err(_) => is_in_domain(host, "localhost"),
    }
}

fn is_excepted(host: &str, exceptions: &str) -> bool {
    let entries = exceptions.split([',', ' ', '\t']).filter(|entry| !entry.is_empty());
    exceptions == "*" || entries.map(plain_host).any(|entry| is_covered(host, &entry))
}

/// A name is covered by its domain, and a number by itself or its network.
fn is_covered(host: &str, entry: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(number) => entry.parse() == Ok(number) || entry.parse::<IpNet>().is_ok_and(|net| net.contains(&number)),
        Err(_) => is_in_domain(host, entry),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(address: &str, variables: &[(&str, &str)]) -> Option<&'static str> {
        let variable =
            |name: &str| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| value.to_string());
        setting_for(&address.parse().unwrap(), variable).map(|(name, _)| name)
    }

    #[test]
    fn the_scheme_chooses_the_variable() {
        let upper_case = [("HTTP_PROXY", "p"), ("HTTPS_PROXY", "p")];
        assert_eq!(chosen("http://a.example", &upper_case), None);
        assert_eq!(chosen("https://a.example", &upper_case), Some("HTTPS_PROXY"));
        let lower_case = [("ALL_PROXY", "p"), ("http_proxy", "p")];
        assert_eq!(chosen("http://a.example", &lower_case), Some("http_proxy"));
        assert_eq!(chosen("https://a.example", &lower_case), Some("ALL_PROXY"));
    }

    #[test]
    fn exceptions_cover_domains_and_networks_and_always_this_computer() {
        for (host, exceptions, is_direct) in [
            ("a.example", "*", true),
            ("a.b.Example.:8080", "other, example", true),
            ("a.example", ".A.example", true),
            ("aa.example", "a.example,,", false),
            ("192.0.2.7", "192.0.2.0/24", true),
            ("192.0.2.7", "192.0.2.7", true),
            ("192.0.2.7", "2.7,192.0.3.0/24", false),
            ("[2001:db8::1]", "2001:db8::/32", true),
            ("LOCALHOST:1", "", true),
            ("model.localhost", "", true),
            ("localhost.example", "", false),
            ("127.8.9.1", "", true),
            ("0.0.0.0", "", true),
            ("[::1]", "", true),
            ("[::ffff:127.0.0.1]", "", true),
        ] {
            let proxy = chosen(&format!("https://{host}/v1"), &[("ALL_PROXY", "p"), ("NO_PROXY", exceptions)]);
            assert_eq!(proxy.is_none(), is_direct, "{host} with {exceptions:?}");
        }
    }
}
