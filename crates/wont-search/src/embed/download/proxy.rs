//! Choosing a proxy as curl and npm do. ureq would take `ALL_PROXY` first, whatever the scheme.

use ureq::Proxy;

const FOR_HTTP: [&str; 4] = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"];
const FOR_HTTPS: [&str; 6] =
    ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "http_proxy", "HTTP_PROXY"];

/// An error names the variable and not its value, which may hold a password.
pub fn from_variables(
    url: &str,
    variable: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, String> {
    let set = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
    let names: &[&str] = if url.starts_with("http://") { &FOR_HTTP } else { &FOR_HTTPS };
    let Some((name, address)) = names.iter().find_map(|name| Some((name, set(name)?))) else {
        return Ok(None);
    };
    let exceptions = set("no_proxy").or_else(|| set("NO_PROXY")).unwrap_or_default();
    match with_exceptions(address.trim(), &exceptions) {
        Ok(proxy) => Ok(Some(proxy)),
        Err(_) => Err(format!("{name} is not the address of an HTTP or SOCKS proxy")),
    }
}

/// Only the builder takes exceptions, and only `Proxy::new` an address.
fn with_exceptions(address: &str, exceptions: &str) -> Result<Proxy, ureq::Error> {
    let parsed = Proxy::new(address)?;
    let mut proxy = Proxy::builder(parsed.protocol()).host(parsed.host()).port(parsed.port());
    if let Some(username) = parsed.username() {
        proxy = proxy.username(username);
    }
    if let Some(password) = parsed.password() {
        proxy = proxy.password(password);
    }
    for host in exceptions.split([',', ' ']).filter(|host| !host.is_empty()) {
        // A name stands for itself and for the names below it.
        let host = host.trim_start_matches('.');
        proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
    }
    proxy.build()
}
