//! Addresses in the context tree.

use std::{fmt, str::FromStr};

use crate::{Error, Folder, RelPath, Result};

const PREFIX: &str = "tacit://context/workspaces/";

/// The top of a branch of a workspace.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Root {
    /// The workspace itself, which holds Shared, Chats and Projects.
    Workspace,
    Shared,
    Chats,
    /// The folder of all projects.
    Projects,
    /// One project, by its local alias.
    Project(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, ts_rs::TS)]
#[ts(type = "string")]
pub struct Address {
    pub workspace: String,
    pub root: Root,
    /// The way down from the root, such as `memories/decisions/cents~7k2m9xq4vb`.
    pub place: RelPath,
}

impl Address {
    pub fn new(workspace: &str, root: Root, place: RelPath) -> Self {
        Self { workspace: workspace.to_owned(), root, place }
    }

    /// Another place under the same root.
    pub fn at(&self, place: RelPath) -> Self {
        Self { place, ..self.clone() }
    }

    /// The top folder that this address is or lies in.
    pub fn folder(&self) -> Option<Folder> {
        Folder::named(self.place.parts().next()?)
    }

    pub fn parent(&self) -> Option<Self> {
        if !self.place.is_empty() {
            return Some(self.at(self.place.parent()));
        }
        let root = match self.root {
            Root::Workspace => return None,
            Root::Shared | Root::Chats | Root::Projects => Root::Workspace,
            Root::Project(_) => Root::Projects,
        };
        Some(Self { root, ..self.clone() })
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable = || {
            Error::invalid(
                format!("{text:?} is not an address"),
                format!("An address looks like {PREFIX}default/projects/shop/memories. `tacit list` shows them."),
            )
        };
        let rest = unescaped(text.trim().strip_prefix(PREFIX).ok_or_else(unreadable)?).ok_or_else(unreadable)?;
        let mut parts = rest.split('/').filter(|part| !part.is_empty());
        let workspace = parts.next().ok_or_else(unreadable)?;
        let root = match parts.next() {
            None => Root::Workspace,
            Some("shared") => Root::Shared,
            Some("chats") => Root::Chats,
            Some("projects") => parts.next().map_or(Root::Projects, |alias| Root::Project(alias.to_owned())),
            Some(_) => return Err(unreadable()),
        };
        Ok(Self::new(workspace, root, parts.collect::<Vec<_>>().join("/").parse()?))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root: &[&str] = match &self.root {
            Root::Workspace => &[],
            Root::Shared => &["shared"],
            Root::Chats => &["chats"],
            Root::Projects => &["projects"],
            Root::Project(alias) => &["projects", alias],
        };
        f.write_str(PREFIX)?;
        escape(&self.workspace, f)?;
        for part in root.iter().copied().chain(self.place.parts()) {
            f.write_str("/")?;
            escape(part, f)?;
        }
        Ok(())
    }
}

serde_as_text!(Address);

/// Escapes what would end an address in a sentence, a link or a shell. Letters of any script stay readable.
fn escape(part: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    for c in part.chars() {
        if c.is_alphanumeric() || "-._~+@=,".contains(c) {
            write!(f, "{c}")?;
        } else {
            c.encode_utf8(&mut [0; 4]).bytes().try_for_each(|byte| write!(f, "%{byte:02X}"))?;
        }
    }
    Ok(())
}

fn unescaped(text: &str) -> Option<String> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        bytes.push(u8::from_str_radix(piece.get(..2)?, 16).ok()?);
        bytes.extend_from_slice(&piece.as_bytes()[2..]);
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn reads_the_contracts_addresses() {
        let address: Address = "tacit://context/workspaces/w/projects/shop/memories/decisions/a~b1".parse().unwrap();
        assert_eq!(address.root, Root::Project("shop".into()));
        assert_eq!(address.folder(), Some(Folder::Memories));
        let top = std::iter::successors(Some(address), Address::parent).last().unwrap();
        assert_eq!(top.to_string(), "tacit://context/workspaces/w");
    }

    #[test]
    fn an_escaped_climb_is_refused() {
        assert!("tacit://context/workspaces/w/shared/%2E%2E/x".parse::<Address>().is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_place_survives_its_text(name in "\\PC{1,20}") {
            if let Ok(place) = format!("code/{name}").parse() {
                let address = Address::new("w", Root::Project("p q".into()), place);
                prop_assert!(!address.to_string().contains([' ', ')', '"']));
                prop_assert_eq!(address.to_string().parse::<Address>().unwrap(), address);
            }
        }

        #[test]
        fn any_text_is_read_or_refused(rest in "[%/.a-zé0-9]{0,20}") {
            if let Ok(address) = format!("{PREFIX}w/shared/{rest}").parse::<Address>() {
                prop_assert!(address.place.parts().all(|part| part != ".."));
            }
        }
    }
}
