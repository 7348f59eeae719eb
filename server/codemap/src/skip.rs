//! Why a file is left out of the index, and reading those that are not.

use std::{fmt, path::Path};

use serde::{Deserialize, Serialize};
use tacit_model::{Code, RelPath};

/// People end a line long before this; a minifier does not.
const LONG_LINE_BYTES: usize = 1000;
/// Prose may have a paragraph on each line.
const PROSE_ENDINGS: &[&str] = &["md", "mdx", "markdown", "txt", "rst", "adoc", "tex", "org"];
const BINARY_ENDINGS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "bmp", "svg", "pdf", "zip", "gz", "xz", "zst", "bz2", "7z", "tar",
    "jar", "class", "pyc", "mo", "o", "a", "so", "dylib", "dll", "exe", "wasm", "woff", "woff2", "ttf", "otf", "mp3",
    "mp4",
];
const MINIFIED_ENDINGS: &[&str] = &[".min.js", ".min.mjs", ".min.css", ".js.map", ".css.map", ".ts.map"];
const LOCK_NAMES: &[&str] =
    &["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json"];
const CREDENTIAL_ENDINGS: &[&str] =
    &["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfvars", "tfstate"];
const CREDENTIAL_NAMES: &[&str] = &[
    ".env",
    ".envrc",
    ".npmrc",
    ".pypirc",
    ".netrc",
    "_netrc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    ".dockercfg",
    "kubeconfig",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
];
/// With a settings ending these hold the secrets; with a source ending they are code about secrets.
const CREDENTIAL_STEMS: &[&str] = &["credentials", ".credentials", "secret", "secrets", ".secrets", "service-account"];
const SETTINGS_ENDINGS: &[&str] = &["", "json", "yaml", "yml", "toml", "ini", "xml", "properties", "txt", "csv"];
/// `.env.example` documents the names and holds no values.
const TEMPLATE_ENDINGS: &[&str] = &["example", "sample", "template", "dist"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    Binary,
    Minified,
    Oversized,
    Credentials,
    LockFile,
    Link,
    /// By the index settings. A folder counts once.
    Excluded,
    NestedRepository,
    Unreadable,
}

impl Skip {
    /// What a file's name and size alone rule out.
    pub(crate) fn by_name(path: &RelPath, size: u64, most_bytes: u64) -> Option<Self> {
        let name = path.name().to_ascii_lowercase();
        let (stem, ending) = name.split_at(path.stem().len());
        let ending = ending.trim_start_matches('.');
        let is_credential = CREDENTIAL_ENDINGS.contains(&ending)
            || CREDENTIAL_NAMES.contains(&name.as_str())
            || name.starts_with(".env.") && !TEMPLATE_ENDINGS.contains(&ending)
            || CREDENTIAL_STEMS.contains(&stem) && SETTINGS_ENDINGS.contains(&ending);
        let rules = [
            (is_credential, Self::Credentials),
            (BINARY_ENDINGS.contains(&ending), Self::Binary),
            (MINIFIED_ENDINGS.iter().any(|ending| name.ends_with(ending)), Self::Minified),
            (ending == "lock" || LOCK_NAMES.contains(&name.as_str()), Self::LockFile),
            (size > most_bytes, Self::Oversized),
        ];
        rules.into_iter().find_map(|(applies, skip)| applies.then_some(skip))
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A file's decoded text, or why it is not source. A link, or a file behind one that leaves `root`, is not read.
pub fn read_source(root: &Path, path: &RelPath, most_bytes: u64) -> Result<String, Skip> {
    if let Some(skip) = Skip::by_name(path, 0, most_bytes) {
        return Err(skip);
    }
    let file = tacit_disk::confined(root, path).ok().filter(|file| !file.is_symlink()).ok_or(Skip::Link)?;
    let bytes = tacit_disk::read_bounded(&file, most_bytes)
        .map_err(|error| if error.code == Code::TooLarge { Skip::Oversized } else { Skip::Unreadable })?;
    if tacit_text::is_binary(&bytes) {
        return Err(Skip::Binary);
    }
    let text = tacit_text::decode(&bytes);
    let ending = path.extension();
    let first_line = text.trim_start().lines().next().unwrap_or("");
    if first_line.starts_with("-----BEGIN") && first_line.contains("PRIVATE KEY")
        || ending == "json" && text.contains("\"private_key\"") && text.contains("PRIVATE KEY-----")
    {
        return Err(Skip::Credentials);
    }
    let in_long_lines: usize = text.lines().map(str::len).filter(|length| *length > LONG_LINE_BYTES).sum();
    if in_long_lines > text.len() * 3 / 4 && !PROSE_ENDINGS.contains(&ending.as_str()) {
        return Err(Skip::Minified);
    }
    Ok(text)
}
