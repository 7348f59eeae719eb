//! One HTTP exchange that is bounded in time and size and can be cancelled.

use std::{
    io::{self, Read},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use tacit_model::{Cancel, Code, Error, Result};
use ureq::{
    Agent, Proxy, ProxyProtocol,
    config::ConfigBuilder,
    http::{HeaderMap, Request},
    tls::{RootCerts, TlsConfig},
    typestate::AgentScope,
};

/// How often a wait looks at the cancel flag.
pub(crate) const POLL: Duration = Duration::from_millis(20);
/// For a name to resolve, and again for a connection to open. A machine with no network should soon be told so.
const CONNECT: Duration = Duration::from_secs(15);
const READ_BUFFER: usize = 64 * 1024;

/// For `https:`. ureq's own order starts with `ALL_PROXY`, even if that is SOCKS, which it then goes round.
const SECURE_PROXIES: [&str; 6] = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy"];
const PLAIN_PROXIES: [&str; 2] = ["HTTP_PROXY", "http_proxy"];

/// Settings that every client starts from: the platform's certificates.
fn settings() -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far lighter to build than aws-lc")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("tacit/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_resolve(Some(CONNECT))
        .timeout_connect(Some(CONNECT))
}

pub(crate) struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

pub(crate) struct Client {
    connect: Box<dyn Fn() -> Agent + Send + Sync>,
    /// An exchange has an agent to itself, because cancelling closes all of an agent's connections.
    idle: Mutex<Vec<Agent>>,
}

enum Event {
    Received(u64),
    Ended(Result<Response, ureq::Error>),
}

impl Client {
    pub fn new(connect: impl Fn() -> Agent + Send + Sync + 'static) -> Self {
        Self { connect: Box::new(connect), idle: Mutex::default() }
    }

    /// Any status is a response. `limit` bounds the body after decompression, and `received` hears it grow.
    pub fn exchange(
        &self,
        request: Request<Vec<u8>>,
        limit: u64,
        cancel: &Cancel,
        received: &dyn Fn(u64),
    ) -> Result<Response> {
        cancel.check()?;
        let host = request.uri().host().unwrap_or("the server").to_owned();
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let agent = idle().pop().unwrap_or_else(&self.connect);
        let (sender, events) = mpsc::channel();
        let worker = agent.clone();
        thread::Builder::new()
            .spawn(move || sender.send(Event::Ended(transfer(&worker, request, limit, &sender))).ok())
            .map_err(Error::internal)?;
        loop {
            if let Err(cancelled) = cancel.check() {
                agent.shutdown();
                return Err(cancelled);
            }
            match events.recv_timeout(POLL) {
                Ok(Event::Received(bytes)) => received(bytes),
                Ok(Event::Ended(outcome)) => {
                    idle().push(agent);
                    return outcome.map_err(|cause| failure(&host, cause));
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(Error::internal("the HTTP client stopped")),
            }
        }
    }
}

fn transfer(
    agent: &Agent,
    request: Request<Vec<u8>>,
    limit: u64,
    events: &Sender<Event>,
) -> Result<Response, ureq::Error> {
    let response = if request.body().is_empty() { agent.run(request.map(drop)) } else { agent.run(request) };
    let (head, body) = response?.into_parts();
    if body.content_length().is_some_and(|length| length > limit) {
        return Err(ureq::Error::BodyExceedsLimit(limit));
    }
    let (mut reader, mut body, mut buffer) = (body.into_reader(), Vec::new(), vec![0; READ_BUFFER]);
    loop {
        match reader.read(&mut buffer)? {
            0 => return Ok(Response { status: head.status.as_u16(), headers: head.headers, body }),
            count => body.extend_from_slice(&buffer[..count]),
        }
        if body.len() as u64 > limit {
            return Err(ureq::Error::BodyExceedsLimit(limit));
        }
        events.send(Event::Received(body.len() as u64)).ok();
    }
}

fn failure(host: &str, cause: ureq::Error) -> Error {
    let unavailable = |message, hint| Error::new(Code::Unavailable, message, hint);
    match cause {
        ureq::Error::Timeout(_) => {
            Error::new(Code::Timeout, format!("{host} did not answer in time"), "Check the connection and try again.")
        }
        ureq::Error::BodyExceedsLimit(limit) => {
            let message = format!("the answer from {host} is larger than {} KiB", limit / 1024);
            Error::new(Code::TooLarge, message, "Check the address.")
        }
        ureq::Error::Io(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            unavailable(format!("the answer from {host} was cut off"), "Try again.")
        }
        cause => unavailable(
            format!("cannot reach {host}: {cause}"),
            "Check the address and the network. Behind a proxy, set HTTPS_PROXY.",
        ),
    }
}

/// Whether `url` names this machine, which a proxy cannot reach for us.
pub fn is_local(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| match url.host() {
        Some(url::Host::Domain(name)) => name == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

/// For a client that talks to `url` alone, through the proxy that the environment names for it.
pub(crate) fn settings_for(url: &str) -> ConfigBuilder<AgentScope> {
    settings().proxy(proxy_for(url, |name| std::env::var(name).ok()))
}

fn proxy_for(url: &str, variable: impl Fn(&str) -> Option<String>) -> Option<Proxy> {
    let first = if url.starts_with("http:") { &PLAIN_PROXIES[..] } else { &[] };
    let mut named = first.iter().chain(&SECURE_PROXIES).filter_map(|name| Proxy::new(&variable(name)?).ok());
    let is_spoken = |proxy: &Proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
    let named = named.find(is_spoken).filter(|_| !is_local(url))?;
    // Only the builder takes the hosts to leave out.
    let proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    let proxy = named.username().into_iter().fold(proxy, |proxy, name| proxy.username(name));
    let proxy = named.password().into_iter().fold(proxy, |proxy, password| proxy.password(password));
    let direct = variable("NO_PROXY").or_else(|| variable("no_proxy")).unwrap_or_default();
    let direct = direct.split(',').map(str::trim).filter(|host| !host.is_empty());
    direct.fold(proxy, |proxy, host| proxy.no_proxy(host)).build().ok()
}

pub(crate) fn get(url: &str) -> Result<Request<Vec<u8>>> {
    Request::get(url).body(Vec::new()).map_err(|cause| {
        Error::invalid(format!("{url:?} is not a usable address: {cause}"), "Give a whole address, with https://.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(url: &str, variables: &[(&str, &str)]) -> Option<Proxy> {
        proxy_for(url, |name| variables.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value).to_owned()))
    }

    #[test]
    fn the_proxy_for_a_scheme_comes_before_the_one_for_all() {
        let port = |url, variables: &[(&str, &str)]| chosen(url, variables).map(|proxy| proxy.port());
        let (socks, all) = (("all_proxy", "socks5://gate.test:1"), ("ALL_PROXY", "http://gate.test:2"));
        let (secure, plain) = (("HTTPS_PROXY", "gate.test:3"), ("http_proxy", "http://gate.test:4"));
        assert_eq!(port("https://a.test", &[socks, secure]), Some(3));
        assert_eq!(port("https://a.test", &[all, plain, secure]), Some(3));
        assert_eq!(port("http://a.test", &[all, plain, secure]), Some(4));
        assert_eq!(port("https://a.test", &[all, plain, ("HTTPS_PROXY", "")]), Some(2));
        assert_eq!(port("https://a.test", &[socks]), None);
        assert_eq!(port("http://localhost:8080", &[all, plain, secure]), None);
    }

    #[test]
    fn a_proxy_keeps_its_password_and_the_hosts_that_go_round_it() {
        let variables = [("https_proxy", "http://me:p%40ss@gate.test:3"), ("no_proxy", "a.test, .inner.test")];
        let proxy = chosen("https://a.test", &variables).unwrap();
        assert_eq!((proxy.username(), proxy.password()), (Some("me"), Some("p@ss")));
        let goes_round = |url: &str| proxy.is_no_proxy(&url.parse().unwrap());
        assert_eq!(["https://a.test", "https://b.inner.test", "https://b.test"].map(goes_round), [true, true, false]);
    }
}
