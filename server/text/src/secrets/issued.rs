//! Tokens that their issuer marks with a prefix.
//!
//! The prefixes, alphabets and lengths are those of the gitleaks rule set (MIT, github.com/gitleaks/gitleaks, at
//! b58d3f10), with a few newer issuers. Lengths are lower bounds, as issuers lengthen their tokens.

use super::{Found, value};

/// No token is longer. It bounds the work on text that repeats a prefix.
const LONGEST: usize = 2048;

#[derive(Clone, Copy)]
enum Alphabet {
    Hex,
    /// Capitals and digits, and exactly as many as stated.
    Capitals,
    /// Letters, digits and these signs.
    With(&'static str),
}
use Alphabet::{Capitals, Hex, With};

const PLAIN: Alphabet = With("");
const URL_SAFE: Alphabet = With("_-");
const DOTTED: Alphabet = With("_-.=");
const BASE64: Alphabet = With("+/=_");

/// A kind, its prefixes, and the alphabet and least length of what follows one.
pub(super) struct Format(&'static str, &'static str, Alphabet, usize);

static FORMATS: &[Format] = &[
    Format("1Password token", "ops_eyJ", BASE64, 100),
    Format("age key", "AGE-SECRET-KEY-1", PLAIN, 58),
    Format("Alibaba access key", "LTAI", PLAIN, 16),
    Format("API key", "sk-", URL_SAFE, 24),
    Format("API key", "gsk_ xai- pplx- r8_ p8e- pnu_ ico- rdme_ lin_api_ ntn_ EZAK EZTK CLOJARS_", PLAIN, 32),
    Format("API key", "tvly- nvapi- pcsk_ lsv2_ fio-u- tk-us- duffel_live_ duffel_test_ xkeysib- HRKU-", URL_SAFE, 30),
    Format("API key", "pul- shippo_live_ shippo_test_ s-s4t2ud- s-s4t2af- FLWSECK- FLWSECK_TEST-", Hex, 32),
    Format("API key", "sm_aat_ sm_pat_ sm_sat_", PLAIN, 16),
    Format("API key", "API-", Capitals, 26),
    Format("Artifactory token", "AKCp cmVmd", PLAIN, 59),
    Format("Atlassian token", "ATATT3 ATCTT3", DOTTED, 60),
    Format("AWS access key", "AKIA ASIA ABIA ACCA", Capitals, 16),
    Format("AWS access key", "ABSK bedrock-api-key-", BASE64, 100),
    Format("Databricks token", "dapi", Hex, 32),
    Format("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", Hex, 64),
    Format("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", DOTTED, 40),
    Format("Dynatrace token", "dt0c01.", DOTTED, 80),
    Format("Facebook token", "EAAM EAAC", PLAIN, 100),
    Format("Fly.io token", "fo1_ fm1a_ fm1r_ fm2_", With("+/=_-"), 43),
    Format("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", PLAIN, 30),
    Format("GitHub token", "github_pat_", With("_"), 30),
    Format("GitLab token", "glpat- gldt- glrt- glcbt- glptt- glft- glffct- glimt- gloas- glsoat-", DOTTED, 20),
    Format("GitLab token", "glagent- GR1348941", URL_SAFE, 20),
    Format("Google API key", "AIza", URL_SAFE, 35),
    Format("Google OAuth secret", "GOCSPX- ya29. 1//0", DOTTED, 28),
    Format("Grafana token", "glc_ glsa_ eyJrIjoi", BASE64, 32),
    Format("OpenShift token", "sha256~", URL_SAFE, 43),
    Format("PlanetScale token", "pscale_tkn_ pscale_oauth_ pscale_pw_", DOTTED, 32),
    Format("Postman key", "PMAK-", URL_SAFE, 59),
    Format("private key", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURS LS0tLS1CRUdJTiBQUklWQVRF", BASE64, 60),
    Format("registry token", "npm_ hf_ api_org_ rubygems_", PLAIN, 32),
    Format("registry token", "pypi-AgE dckr_pat_ dckr_oat_", URL_SAFE, 27),
    Format("SendGrid key", "SG.", DOTTED, 50),
    Format("Sentry token", "sntrys_ sntryu_", BASE64, 60),
    Format("Shopify token", "shpat_ shpca_ shppa_ shpss_", Hex, 32),
    Format("Slack token", "xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", With("-"), 15),
    Format("Sourcegraph token", "sgp_", With("_"), 40),
    Format("Square token", "sq0atp- sq0csp-", URL_SAFE, 22),
    Format("Stripe key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", PLAIN, 16),
    Format("Supabase key", "sbp_ sb_secret_", URL_SAFE, 30),
    Format("Tailscale key", "tskey-", URL_SAFE, 24),
    Format("Twilio key", "SK", Hex, 32),
    Format("Vault token", "hvs. hvb. hvr.", URL_SAFE, 24),
];

pub(super) fn prefixes() -> impl Iterator<Item = (&'static Format, &'static str)> {
    FORMATS.iter().flat_map(|format| format.1.split(' ').map(move |prefix| (format, prefix)))
}

pub(super) fn kinds() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.0)
}

impl Format {
    /// The token at `start`, where `prefix` stands in any case.
    pub(super) fn token_at(&self, text: &str, start: usize, prefix: &str) -> Option<Found> {
        let Self(kind, _, alphabet, least) = *self;
        let (before, rest) = (&text.as_bytes()[..start], text[start..].strip_prefix(prefix)?);
        // Encoded data holds any few letters somewhere. An escape such as `\n` or `%20` is no part of a word.
        let is_inside = match before {
            [.., b'\\', _] | [.., b'%', _, _] | [] => false,
            [.., last] => last.is_ascii_alphanumeric() || b"+/".contains(last) && prefix.starts_with("EAA"),
        };
        if is_inside && (prefix.len() < 4 || !prefix.contains(['_', '-'])) {
            return None;
        }
        let signs = if let With(signs) = alphabet { signs } else { "" };
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || signs.as_bytes().contains(byte);
        let body = rest[..rest.bytes().take(LONGEST).take_while(is_part).count()].trim_end_matches('.');
        let fits = body.len() >= least
            && match alphabet {
                Hex => body.bytes().all(|byte| byte.is_ascii_hexdigit()),
                Capitals => body.len() == least && !body.bytes().any(|byte| byte.is_ascii_lowercase()),
                With("") => true,
                With(_) => value::is_unlike_words(body),
            };
        (fits && value::is_varied(body) && !body.contains("EXAMPLE"))
            .then(|| (start..start + prefix.len() + body.len(), kind))
    }
}
