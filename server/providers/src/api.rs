//! Posts JSON to a model's server, and tries again when the server says that may help.

use std::{
    fmt, thread,
    time::{Duration, Instant},
};

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use serde_json::Value;
use tacit_model::{Cancel, Code, Error, Result};
use tacit_text::{clip, decode_utf8, one_line, printable, secrets};
use ureq::http::Request;
use url::Url;

use crate::http::{self, Client, POLL, Response};

const ATTEMPTS: u32 = 3;
/// Doubled for each further attempt, unless the server names a wait.
const FIRST_WAIT: Duration = Duration::from_millis(250);
/// Far above any answer that a token limit allows.
pub(crate) const ANSWER_LIMIT: u64 = 8 * 1024 * 1024;
const COMPLAINT_CHARS: usize = 400;

/// A credential, which is never printed.
#[derive(Clone)]
pub struct ApiKey(String);

impl ApiKey {
    pub fn new(key: &str) -> Self {
        Self(key.trim().to_owned())
    }

    pub(crate) fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for ApiKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ApiKey(..)")
    }
}

pub(crate) struct Api {
    url: Url,
    headers: Vec<(&'static str, String)>,
    key: Option<ApiKey>,
    /// For all attempts together.
    timeout: Duration,
    /// Whether to try again when the server did not ask for that.
    is_patient: bool,
    client: Client,
}

impl Api {
    /// `route` is added to `base`, unless someone already typed it there.
    pub fn new(base: &str, route: &str, key: Option<ApiKey>, timeout: Duration) -> Result<Self> {
        let mut url =
            Url::parse(base.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
                Error::invalid("base_url is not a web address", "Write it like \"http://127.0.0.1:11434/v1\".")
            })?;
        let path = url.path().trim_end_matches('/');
        let path = if path.is_empty() { "/v1" } else { path.strip_suffix(route).unwrap_or(path) };
        url.set_path(&format!("{path}{route}"));
        // A redirect would carry the prompt, and a key in a header of its own, to a host that nobody named.
        let settings = http::settings_for(url.as_str()).max_redirects(0).timeout_global(Some(timeout)).build();
        Ok(Self {
            url,
            headers: Vec::new(),
            key,
            timeout,
            is_patient: true,
            client: Client::new(move || settings.new_agent()),
        })
    }

    /// For a caller that has something to fall back on, and someone waiting.
    pub fn impatient(self) -> Self {
        Self { is_patient: false, ..self }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// Sends the key, if there is one, in this header after `prefix`.
    pub fn key_in(self, name: &'static str, prefix: &str) -> Self {
        match self.key.clone() {
            Some(key) => self.header(name, &format!("{prefix}{}", key.reveal())),
            None => self,
        }
    }

    /// A request that the server will not take as it is fails with `invalid`, quoting the server.
    pub fn post(&self, body: &Value, cancel: &Cancel) -> Result<Value> {
        let (started, body) = (Instant::now(), body.to_string().into_bytes());
        for attempt in 0.. {
            let (error, named_wait) = match self.client.exchange(self.request(&body)?, ANSWER_LIMIT, cancel, &|_| ()) {
                Ok(response) if (200..300).contains(&response.status) => return self.answer(&response),
                Ok(response) if is_passing(&response) => (self.refusal(&response), retry_after(&response)),
                Ok(response) => return Err(self.refusal(&response)),
                Err(error) if error.code == Code::Unavailable => (error, None),
                Err(error) if error.code == Code::Timeout => {
                    return Err(Error { hint: "Raise timeout_seconds, or choose a faster model.".into(), ..error });
                }
                Err(error) => return Err(error),
            };
            let wait = named_wait.unwrap_or(FIRST_WAIT * 2u32.pow(attempt));
            let is_last = attempt + 1 == ATTEMPTS || named_wait.is_none() && !self.is_patient;
            if is_last || started.elapsed().saturating_add(wait) >= self.timeout {
                let hint =
                    named_wait.map(|wait| format!("The server asks to wait {} s. Try again then.", wait.as_secs()));
                return Err(Error { hint: hint.unwrap_or(error.hint), ..error });
            }
            let resume = Instant::now() + wait;
            while let Some(left) = resume.checked_duration_since(Instant::now()) {
                cancel.check()?;
                thread::sleep(left.min(POLL));
            }
        }
        Err(Error::internal("ran out of attempts"))
    }

    fn request(&self, body: &[u8]) -> Result<Request<Vec<u8>>> {
        let request = Request::post(self.url.as_str()).header("content-type", "application/json");
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        request.body(body.to_vec()).map_err(|_| {
            Error::invalid("the API key or base_url cannot be sent", "Check them for line breaks and stray characters.")
        })
    }

    fn answer(&self, response: &Response) -> Result<Value> {
        match serde_json::from_slice::<Value>(&response.body) {
            // Some gateways report a failure with status 200.
            Ok(answer) if !answer["error"].is_null() => Err(self.refusal(response)),
            Ok(answer) => Ok(answer),
            Err(_) => Err(self.malformed("is not JSON")),
        }
    }

    /// `fault` completes "the answer from the server ...".
    pub fn malformed(&self, fault: &str) -> Error {
        let message = format!("the answer from {} {fault}", self.host());
        Error::new(Code::Malformed, message, "Check that provider and base_url name the right kind of server.")
    }

    fn host(&self) -> &str {
        self.url.host_str().unwrap_or("the server")
    }

    fn refusal(&self, response: &Response) -> Error {
        let (code, hint) = match response.status {
            401 | 403 => (Code::Unavailable, "Check the key in the variable that api_key_env names."),
            402 | 429 => (Code::Unavailable, "Check your plan's limits, or try again later."),
            300..=399 | 404 | 405 => (Code::Unavailable, "Check base_url and model."),
            413 => (Code::TooLarge, "Send less at once."),
            400 | 422 => (Code::Invalid, "Check that the model takes this kind and length of input."),
            _ => (Code::Unavailable, "Try again later."),
        };
        let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let said = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"]];
        let mut said =
            said.into_iter().find_map(Value::as_str).map_or_else(|| decode_utf8(&response.body), str::to_owned);
        if let Some(key) = self.key.as_ref().filter(|key| !key.reveal().is_empty()) {
            said = said.replace(key.reveal(), "[key]");
        }
        Error::new(code, format!("{} answered with status {}: {}", self.host(), response.status, quoted(&said)), hint)
    }
}

/// Another program's complaint, made fit for an error message.
pub(crate) fn quoted(complaint: &str) -> String {
    clip(&one_line(&printable(&secrets::redact(complaint))), COMPLAINT_CHARS)
}

fn is_passing(response: &Response) -> bool {
    match response.header("x-should-retry") {
        Some(advice) => advice == "true",
        None => matches!(response.status, 408 | 409 | 429 | 500..),
    }
}

fn retry_after(response: &Response) -> Option<Duration> {
    let seconds = |name, per_second: f64| {
        Duration::try_from_secs_f64(response.header(name)?.trim().parse::<f64>().ok()? / per_second).ok()
    };
    seconds("retry-after-ms", 1000.0).or_else(|| seconds("retry-after", 1.0)).or_else(|| {
        let time = DateTimeParser::new().parse_timestamp(response.header("retry-after")?).ok()?;
        Some(Timestamp::now().duration_until(time).try_into().unwrap_or_default())
    })
}
