//! Converts between paths and `file:` URIs.

use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::{Location, Position, Range, Uri};
use url::Url;

pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let url = Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?;
    Some(real(&url.to_file_path().ok()?))
}

/// With the links to it followed, as the engine names files. The file need not exist yet.
pub fn real(path: &Path) -> PathBuf {
    tacit_disk::canonical(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real(parent).join(name),
        _ => path.to_owned(),
    })
}

/// Safe as the target of a Markdown link, too.
pub fn from_path(path: &Path) -> Option<Uri> {
    let url = Url::from_file_path(path).ok()?;
    strict(url.as_str()).replace('(', "%28").replace(')', "%29").parse().ok()
}

/// `line` counts from 1.
pub fn location(path: &Path, line: Option<u32>) -> Option<Location> {
    let start = Position::new(line.unwrap_or(1).saturating_sub(1), 0);
    Some(Location::new(from_path(path)?, Range::new(start, start)))
}

/// Escapes what RFC 3986 forbids in a path but some editors leave as it is, such as the brackets of `[id].tsx`.
pub fn strict(uri: &str) -> String {
    let allowed = |byte: u8| byte.is_ascii_graphic() && !br#""<>[\]^`{|}"#.contains(&byte);
    uri.bytes().map(|byte| if allowed(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_names_survive_the_round_trip() {
        let path = real(&std::env::temp_dir()).join("not there/(é) [id] #1 100%.tsx");
        let uri = from_path(&path).unwrap();
        assert!(!uri.as_str().contains([' ', '(', ')', '[', '#']), "{uri:?}");
        assert_eq!(to_path(&uri), Some(path));
        assert_eq!(to_path(&"untitled:/a.rs".parse().unwrap()), None);
    }
}
