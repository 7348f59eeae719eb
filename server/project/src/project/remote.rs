//! Names a repository's remote in one way, however its URL is spelled.

use std::path::Path;

use tacit_disk::Git;
use tacit_model::Result;
use url::Url;

/// Hosts serve one repository under these names too.
const HOST_PREFIXES: [&str; 3] = ["www.", "ssh.", "altssh."];

/// Azure DevOps and Bitbucket Server start a path with these in one protocol only.
const PATH_PREFIXES: [&str; 2] = ["v3/", "scm/"];

/// That of `origin`, else of the first remote. A fork's `upstream` is another repository.
pub(super) fn of(git: &Git) -> Result<Option<String>> {
    let listed = git.text("remote", ["-v"])?;
    let remotes = || {
        listed.lines().filter_map(|line| line.split_once('\t')?.1.rsplit_once(" (fetch)").map(|(url, _)| (line, url)))
    };
    let chosen = remotes().find(|(line, _)| line.starts_with("origin\t")).or_else(|| remotes().next());
    Ok(chosen.map(|(_, url)| name(url, &git.work_tree)))
}

/// Whether two names differ at most in their host, as with an alias in the settings of ssh.
pub(super) fn has_same_path(one: &str, other: &str) -> bool {
    one.split_once('/').is_some_and(|(_, path)| other.split_once('/').is_some_and(|(_, other)| other == path))
}

/// `host/path` with no protocol, port or credentials, or a folder's real path.
fn name(url: &str, work_tree: &Path) -> String {
    let parsed = match url.split_once(':') {
        _ if url.contains("://") => Url::parse(url).ok(),
        // One letter is a drive.
        Some((host, path)) if host.len() > 1 && !host.contains('/') => Url::parse(&format!("ssh://{host}/{path}")).ok(),
        _ => None,
    };
    let bare =
        |path: &str| path.trim_end_matches('/').trim_end_matches(".git").trim_end_matches(['/', '\\']).to_owned();
    match parsed {
        Some(url) if url.scheme() != "file" => {
            let without = |text: String, prefixes: &[&str]| {
                prefixes.iter().find_map(|prefix| text.strip_prefix(prefix)).unwrap_or(&text).to_owned()
            };
            let host = without(url.host_str().unwrap_or_default().to_lowercase(), &HOST_PREFIXES);
            let path = url.path().trim_start_matches(['/', '~']).to_lowercase().replace("/_git/", "/");
            format!("{host}/{}", bare(&without(path, &PATH_PREFIXES)))
        }
        // It may hold a password, so it is not kept as it is.
        None if url.contains("://") => tacit_model::Digest::of(url).short(),
        local => {
            let path = local.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| work_tree.join(url));
            let real =
                tacit_disk::canonical(&path).or_else(|_| tacit_disk::canonical(&path.with_added_extension("git")));
            bare(&real.unwrap_or(path).to_string_lossy())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_has_one_name() {
        let name = |url| name(url, Path::new("/nowhere"));
        for url in [
            "https://example.com/acme/shop",
            "https://ana:hunter2@www.Example.com/Acme/Shop.git/",
            "git@example.com:acme/shop.git",
            "example.com:/acme/shop",
            "ssh://git@ssh.example.com:443/acme/shop.git",
            "git://example.com/acme/shop.git",
            "git@ssh.example.com:v3/acme/shop",
            "https://example.com/acme/_git/shop",
            "https://example.com/scm/acme/shop.git",
        ] {
            assert_eq!(name(url), "example.com/acme/shop", "{url}");
        }
        assert_ne!(name("git@example.com:ana/shop.git"), name("git@example.com:acme/shop.git"));
        assert!(has_same_path(&name("work:acme/shop"), "example.com/acme/shop"));
        #[cfg(unix)]
        assert_eq!(["file:///nowhere/shop.git", "/nowhere/shop/.git", "shop.git/"].map(name), ["/nowhere/shop"; 3]);
    }
}
