//! Fetches one web page, checking every address on the way before connecting to it.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::{Duration, Instant},
};

use tacit_model::{Cancel, Code, Error, Result};
use ureq::{
    Agent,
    config::Config,
    http::Uri,
    unversioned::{
        resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver},
        transport::{DefaultConnector, NextTimeout},
    },
};
use url::Url;

use crate::http::{self, Client, Response};

pub const MAX_PAGE_BYTES: u64 = 2 * 1024 * 1024;
const REDIRECTS: usize = 8;
/// For all redirects together.
const TIMEOUT: Duration = Duration::from_secs(30);
/// ureq has room for 16.
const ADDRESSES_TRIED: usize = 8;

#[derive(Debug)]
pub struct Page {
    /// Where the redirects ended.
    pub url: Url,
    /// In lower case, such as `text/html`. Empty if the server named none.
    pub media_type: String,
    pub charset: Option<String>,
    pub bytes: Vec<u8>,
}

/// A page's address without its fragment. It must be HTTPS, or plain HTTP to this machine, which nobody can overhear.
pub fn address(text: &str) -> Result<Url> {
    let mut url = Url::parse(text.trim()).map_err(|cause| {
        Error::invalid(format!("that is not a web address: {cause}"), "Give a whole address, with https://.")
    })?;
    url.set_fragment(None);
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::new(
            Code::Secret,
            "the address holds a user name or password",
            "Save the page, and import the file.",
        ));
    }
    if url.scheme() == "https" || url.scheme() == "http" && http::is_local(url.as_str()) {
        return Ok(url);
    }
    let message = format!("{}://{} is not HTTPS", url.scheme(), url.host_str().unwrap_or_default());
    Err(Error::invalid(message, "Use its https:// address, or save the page and import the file."))
}

/// Connects only where `permits` agrees. Whatever it says, a public page cannot redirect into a private network.
pub fn fetch(mut url: Url, permits: &dyn Fn(SocketAddr) -> bool, cancel: &Cancel) -> Result<Page> {
    let (deadline, mut was_public) = (Instant::now() + TIMEOUT, false);
    for _ in 0..=REDIRECTS {
        cancel.check()?;
        let host = url.host_str().unwrap_or_default().to_owned();
        let resolved = url.socket_addrs(|| None).unwrap_or_default();
        let allows = |address: SocketAddr| permits(address) && (!was_public || is_public(address.ip()));
        // Behind some proxies only the proxy can resolve a name, which may then stand for any address at all.
        if resolved.is_empty() && !allows((Ipv4Addr::UNSPECIFIED, 0).into()) {
            return Err(Error::new(
                Code::Unavailable,
                format!("cannot find {host}"),
                "Check the address and the network.",
            ));
        }
        if !resolved.iter().copied().all(allows) {
            let hint = "A person can import that address directly, in their editor or their own terminal.";
            return Err(Error::new(Code::Forbidden, format!("{host} is a private or local address"), hint));
        }
        was_public |= !resolved.is_empty() && resolved.iter().all(|address| is_public(address.ip()));
        let response = get(&url, Checked { host: host.clone(), resolved }, deadline, cancel)?;
        match (response.status, response.header("location").and_then(|next| url.join(next).ok())) {
            (200, _) => return Ok(page(url, response)),
            (301..=303 | 307 | 308, Some(next)) => url = address(next.as_str())?,
            (status, _) => {
                let (code, hint) = match status {
                    404 | 410 => (Code::NotFound, "Check the address."),
                    401 | 403 => (Code::Unavailable, "If it needs a sign-in, save the page and import the file."),
                    _ => (Code::Unavailable, "Try again later."),
                };
                return Err(Error::new(code, format!("{host} answered with status {status}"), hint));
            }
        }
    }
    Err(Error::new(Code::Unavailable, "the page redirects too often", "Save the page, and import the file."))
}

fn get(url: &Url, checked: Checked, deadline: Instant, cancel: &Cancel) -> Result<Response> {
    let settings = http::settings_for(url.as_str())
        .max_redirects(0)
        .accept("text/html, text/markdown, text/plain;q=0.9, */*;q=0.5")
        .timeout_global(Some(deadline.saturating_duration_since(Instant::now())))
        .build();
    let client = Client::new(move || Agent::with_parts(settings.clone(), DefaultConnector::new(), checked.clone()));
    client.exchange(http::get(url.as_str())?, MAX_PAGE_BYTES, cancel, &|_| ()).map_err(|error| match error.code {
        Code::TooLarge => Error { hint: "Download it, and import the file.".into(), ..error },
        _ => error,
    })
}

fn page(url: Url, response: Response) -> Page {
    let content_type = response.header("content-type").unwrap_or_default().to_lowercase();
    let mut parts = content_type.split(';').map(str::trim);
    let media_type = parts.next().unwrap_or_default().to_owned();
    let charset = parts.find_map(|part| part.strip_prefix("charset=")).map(|name| name.trim_matches('"').to_owned());
    Page { url, media_type, charset, bytes: response.body }
}

/// Gives the addresses that were checked, so that a name cannot resolve to another one in between.
#[derive(Clone, Debug)]
struct Checked {
    host: String,
    resolved: Vec<SocketAddr>,
}

impl Resolver for Checked {
    fn resolve(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        if config.proxy().is_some_and(|proxy| proxy.uri().authority() == uri.authority()) {
            return DefaultResolver::default().resolve(uri, config, timeout);
        }
        if self.resolved.is_empty() || uri.host() != Some(&self.host) {
            return Err(ureq::Error::HostNotFound);
        }
        let mut addresses = self.empty();
        self.resolved.iter().take(ADDRESSES_TRIED).for_each(|address| addresses.push(*address));
        Ok(addresses)
    }
}

/// Whether an address is on the open internet, by IANA's registries of special-purpose addresses.
pub fn is_public(address: IpAddr) -> bool {
    let inner = |high: u16, low: u16| is_public(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
    match address.to_canonical() {
        IpAddr::V4(address) => !matches!(
            address.octets(),
            [0 | 10 | 127 | 224.., ..]
                | [100, 64..=127, ..]
                | [169, 254, ..]
                | [172, 16..=31, ..]
                | [192, 0, 0 | 2, _]
                | [192, 88, 99, _]
                | [192, 168, ..]
                | [198, 18 | 19, ..]
                | [198, 51, 100, _]
                | [203, 0, 113, _]
        ),
        IpAddr::V6(address) => match address.segments() {
            // NAT64 and 6to4 carry an IPv4 address inside.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => inner(high, low),
            [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x3fff, ..] => false,
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}
