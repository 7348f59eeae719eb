//! Where a document comes from, and who may fetch it from there.

use std::path::{Path, PathBuf};

use tacit_knowledge::{
    Catalog,
    catalog::{Store, StoreKind, not_found},
};
use tacit_model::{Code, Error, Folder, Id, Purpose, RelPath, Result};
use tacit_project::Call;
use tacit_providers::web;
use tacit_text::secrets::redact;

const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;

/// What a server calls a format, and the extension that tells the parsers so.
const MEDIA_TYPES: [(&str, &str); 5] = [
    ("text/html", "html"),
    ("application/xhtml+xml", "html"),
    ("application/pdf", "pdf"),
    ("text/markdown", "md"),
    ("text/csv", "csv"),
];

#[derive(Clone, Debug)]
pub(super) enum Origin {
    /// With its links resolved.
    File(PathBuf),
    /// An agent reaches only public addresses, whatever `public_only` says.
    Web { url: String, public_only: bool },
}

/// A document as it was just read.
pub(super) struct Fetched {
    pub name: String,
    pub bytes: Vec<u8>,
    pub charset: Option<String>,
    /// Where a page's redirects ended, if it had any.
    pub final_url: Option<String>,
}

impl Origin {
    /// A URL, a path, or the address of a file in the tree such as `resources/docs/plan.pdf`.
    pub fn typed(catalog: &Catalog, call: &Call, typed: &str) -> Result<Self> {
        let typed = typed.trim();
        if typed.is_empty() {
            return Err(Error::invalid("there is nothing to import", "Give a file, a folder or an https:// address."));
        }
        let nearby = catalog.folder.join(typed);
        let scheme = typed.split_once("://").map(|(scheme, _)| scheme).filter(|_| !nearby.exists());
        let in_tree = || {
            let (root, address) = (&catalog.project()?.root, catalog.address(typed).ok()?);
            let is_resource =
                address.folder() == Some(Folder::Resources) && address.at(RelPath::default()) == *catalog.root();
            let path: RelPath = address.place.as_str().split_once('/').filter(|_| is_resource)?.1.parse().ok()?;
            Some(path.under(root))
        };
        let path = match scheme {
            Some("tacit") => in_tree().ok_or_else(|| not_found(typed))?,
            Some(_) => return Ok(Self::Web { url: web::address(typed)?.into(), public_only: false }),
            None if nearby.exists() => nearby,
            None => in_tree().unwrap_or(nearby),
        };
        Self::file(catalog, call, &path)
    }

    /// An agent's host decides what it may read outside the checkout, and an import must not get round that.
    pub fn file(catalog: &Catalog, call: &Call, path: &Path) -> Result<Self> {
        let real = tacit_disk::canonical(path);
        if !call.viewer.is_person() {
            let inside = catalog.project().and_then(|project| project.relative(real.as_deref().unwrap_or(path)));
            // Settings and credentials live in hidden files, and what agents are not shown lives in `.tacit`.
            if inside.is_none_or(|inside| inside.parts().any(|part| part.starts_with('.'))) {
                call.require_person("import a hidden file, or one from outside the checkout")?;
            }
            if !catalog.view(call, Purpose::Open)?.enters(tacit_model::Origin::Own, Folder::Resources) {
                call.require_person("import files that the profile does not disclose")?;
            }
        }
        real.map(Self::File)
    }

    /// The same document always gets the same id, so that importing it again makes a revision and no twin.
    pub fn id(&self, store: &Store) -> Id {
        Id::derived(&format!("library {}", self.full(store)))
    }

    /// For a snapshot in `store`.
    pub fn shown(&self, store: &Store) -> String {
        let full = redact(&self.full(store)).into_owned();
        if store.kind == StoreKind::Checkout { for_team(&full) } else { full }
    }

    /// A file in the checkout goes by its path there, which is the same for the whole team.
    fn full(&self, store: &Store) -> String {
        match self {
            Self::Web { url, .. } => url.clone(),
            Self::File(path) => {
                let inside = store.project.as_ref().and_then(|project| project.relative(path));
                inside.map_or_else(|| path.display().to_string(), |inside| inside.to_string())
            }
        }
    }

    pub fn fetch(&self, catalog: &Catalog, call: &Call) -> Result<Fetched> {
        match self {
            Self::File(path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                let bytes = tacit_disk::read_bounded(path, MAX_FILE_BYTES).map_err(|error| match error.code {
                    Code::TooLarge => {
                        Error { message: format!("{name} is larger than {} MiB", MAX_FILE_BYTES >> 20), ..error }
                    }
                    _ => error,
                })?;
                Ok(Fetched { name, bytes, charset: None, final_url: None })
            }
            Self::Web { .. } if catalog.environment.offline => Err(Error::new(
                Code::Unavailable,
                "TACIT_OFFLINE forbids downloads",
                "Unset it, or import a saved copy.",
            )),
            Self::Web { url, public_only } => {
                let permits = |address: std::net::SocketAddr| {
                    call.viewer.is_person() && !public_only || web::is_public(address.ip())
                };
                let page = web::fetch(web::address(url)?, &permits, &call.cancel)?;
                let last = page.url.path_segments().and_then(|mut parts| parts.rfind(|part| !part.is_empty()));
                let mut name = last.or(page.url.host_str()).unwrap_or("page").to_owned();
                // A page about a file is often named like that file, so the server's word counts for more.
                if let Some((_, extension)) = MEDIA_TYPES.iter().find(|(media_type, _)| *media_type == page.media_type)
                {
                    name = format!("{}.{extension}", name.strip_suffix(&format!(".{extension}")).unwrap_or(&name));
                }
                let final_url = Some(redact(page.url.as_str()).into_owned()).filter(|_| page.url.as_str() != url);
                Ok(Fetched { name, bytes: page.bytes, charset: page.charset, final_url })
            }
        }
    }
}

/// A path on this machine means nothing to the team, and may say more than it should. The dots keep its name from
/// being taken for a file at the top of the checkout.
pub(super) fn for_team(origin: &str) -> String {
    let name = Path::new(origin).file_name().filter(|_| Path::new(origin).is_absolute());
    name.map_or_else(|| unsigned(origin).to_owned(), |name| format!("…/{}", name.display()))
}

/// A URL without its query, if that could let its reader in.
pub(super) fn unsigned(url: &str) -> &str {
    const GRANTS: [&str; 8] = ["sig", "token", "key", "secret", "auth", "credential", "pass", "session"];
    let grants = |query: &str| {
        let mut names = query.split(['&', '#']).map(|pair| pair.split('=').next().unwrap_or(pair).to_lowercase());
        names.any(|name| GRANTS.iter().any(|grant| name.contains(grant)))
    };
    url.split_once('?').filter(|(page, query)| page.contains("://") && grants(query)).map_or(url, |(page, _)| page)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signed_url_reaches_the_team_without_its_signature() {
        assert_eq!(for_team("https://example.com/a.html?sp=r&sig=abc"), "https://example.com/a.html");
        assert_eq!(for_team("https://example.com/view?page=7"), "https://example.com/view?page=7");
    }
}
