//! Which files are ADRs, and how other text refers to them.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;
use serde::{Deserialize, Serialize};
use tacit_model::RelPath;

use crate::mentions::pattern;

const EXTENSIONS: [&str; 6] = ["md", "markdown", "mdx", "rst", "adoc", "asciidoc"];
/// What lies in these is a sample or another project's.
const FOREIGN_FOLDERS: [&str; 12] = [
    ".tacit",
    "__fixtures__",
    "__tests__",
    "examples",
    "fixtures",
    "node-modules",
    "skills",
    "templates",
    "test",
    "testdata",
    "third-party",
    "vendor",
];

static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\.?(m?adrs?|(architecture|architectural|design|tech(nical)?)-decisions?(-records?|-log)?|decision-(records?|log))$",
    )
});
static NAMED_AS_ADR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([a-z]+-)?adr-?([a-z]+-)?[0-9]"));
static NOT_A_DECISION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(readme.*|-?index|toc|summary|contributing|changelog|process|agents|claude|gemini|-sidebar)$",
        r"|^(([a-z]+-)?m?adr|[0-9]+|x+|n+|decision|record|[-.])*template([-.](short|long|bare|minimal|full|m?adr))*$"
    ))
});
static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?:[a-z]+-)?adr-?(?:[a-z]+-)?)?([0-9]{1,5})(?:$|[-.])"));
static DATED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(19|20)[0-9]{2}-[01][0-9]-[0-3][0-9]"));
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)(?<stem>[\w+-]*\d[\w.+-]*)\.(?:mdx?|markdown|rst|adoc|asciidoc)\b",
        r"|\b(?:adrs?|decisions)/(?<bare>\d[\w+-]*[a-z][\w+-]*)",
        r"|\b(?:adrs?[ _#:/-]{0,2}|decisions/)(?<number>\d{1,5})\b",
        r"|(?<slug>\b\d{8}-[a-z][\w-]+)"
    ))
});

/// How a comment or another ADR names an ADR.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Reference {
    Number(u32),
    /// Its file's name without the extension, in lower case.
    Stem(String),
}

impl std::fmt::Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(f, "ADR {number}"),
            Self::Stem(stem) => f.write_str(stem),
        }
    }
}

impl Reference {
    /// In order, each once.
    pub fn all_in(text: &str) -> Vec<Self> {
        let (mut references, mut seen) = (Vec::new(), HashSet::new());
        for found in REFERENCE.captures_iter(text) {
            let stem = ["stem", "bare", "slug"].iter().find_map(|group| found.name(group));
            let reference = match stem {
                Some(stem) => Some(Self::Stem(stem.as_str().to_lowercase())),
                None => found["number"].parse().ok().map(Self::Number),
            };
            references.extend(reference.filter(|reference| seen.insert(reference.clone())));
        }
        // A link to an ADR has its number in the text and its file as the target, and the file is the surer.
        let linked = |reference: &Self| match reference {
            Self::Stem(stem) => number(&format!("{stem}.md").parse().ok()?).map(Self::Number),
            Self::Number(_) => None,
        };
        let linked: HashSet<Self> = references.iter().filter_map(linked).collect();
        references.retain(|reference| !linked.contains(reference));
        references
    }

    /// The one ADR meant by a reference in the file `from`. Where packages number their own, the nearest is meant.
    pub fn resolve<'a>(&self, from: &RelPath, adrs: impl IntoIterator<Item = &'a RelPath>) -> Option<&'a RelPath> {
        // A hover resolves each citation in its file, so most names are ruled out without the pattern.
        let digits = if let Self::Number(wanted) = self { wanted.to_string() } else { String::new() };
        let fits = |adr: &&RelPath| match self {
            Self::Number(wanted) => adr.name().contains(&digits) && number(adr) == Some(*wanted),
            Self::Stem(stem) => adr.stem().eq_ignore_ascii_case(stem),
        };
        let nearness = |adr: &RelPath| {
            let shared = adr.parts().zip(from.parts()).take_while(|(ours, theirs)| ours == theirs).count();
            (shared, std::cmp::Reverse(adr.parts().count()))
        };
        let mut fitting: Vec<&RelPath> = adrs.into_iter().filter(fits).collect();
        fitting.sort_by_key(|adr| nearness(adr));
        let nearest = fitting.pop()?;
        fitting.last().is_none_or(|next| nearness(next) < nearness(nearest)).then_some(nearest)
    }
}

fn plain(name: &str) -> String {
    name.to_lowercase().replace(['_', ' '], "-")
}

/// The number in an ADR's file name, which is more often right than the one in its title.
pub fn number(path: &RelPath) -> Option<u32> {
    let stem = plain(path.stem());
    NUMBER.captures(&stem).filter(|_| !DATED.is_match(&stem))?[1].parse().ok()
}

/// Whether a file is an ADR, by its place and name.
pub fn is_adr(path: &RelPath) -> bool {
    // Every pattern needs one of these, and compiling the patterns takes longer than reading a checkout's paths.
    let may_match = |path: String| path.contains("adr") || path.contains("decision");
    if !EXTENSIONS.contains(&path.extension().as_str()) || !may_match(path.as_str().to_lowercase()) {
        return false;
    }
    let (stem, folders) = (plain(path.stem()), path.parent().parts().map(plain).collect::<Vec<_>>());
    let is_foreign = |folder: &String| {
        FOREIGN_FOLDERS.contains(&folder.as_str()) || folder.ends_with("tests") || folder.ends_with("-fixtures")
    };
    let in_docs = folders.len() == 1 || folders.iter().any(|folder| folder.contains("doc") || folder == "architecture");
    // `decisions` alone may be a part of the product.
    let holds_adrs = |folder: &String| {
        FOLDER.is_match(folder)
            || folder.trim_start_matches('.') == "decisions"
                && (in_docs || stem.starts_with(|c: char| c.is_ascii_digit()))
    };
    (folders.iter().any(holds_adrs) || NAMED_AS_ADR.is_match(&stem))
        && !folders.iter().any(is_foreign)
        && !NOT_A_DECISION.is_match(&stem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_folder_holds_adrs_and_fixtures_do_not() {
        assert!(is_adr(&".decisions/0001-queue.md".parse().unwrap()));
        assert!(!is_adr(&"cli/test-fixtures/adr/0001-queue.md".parse().unwrap()));
    }

    fn path(text: &str) -> RelPath {
        text.parse().unwrap()
    }

    #[test]
    fn adrs_are_told_from_their_neighbours() {
        for adr in [
            "doc/adr/0001-a.md",
            "docs/ADRs/billing/use-cents.rst",
            "docs/architecture/adr-012-queue.adoc",
            "shop/decisions/0002-mail-template.md",
        ] {
            assert!(is_adr(&path(adr)), "{adr}");
        }
        for other in [
            "docs/adr/README.md",
            "docs/adr/0000-adr-template.md",
            "docs/adr/SHOP-ADR-0000-template.md",
            "docs/adr/0001-a.png",
            "tests/docs/adr/0001-a.md",
            "src/decisions/rules.md",
            ".tacit/memories/decisions/1-a.md",
        ] {
            assert!(!is_adr(&path(other)), "{other}");
        }
    }

    #[test]
    fn a_reference_means_the_nearest_adr_and_never_one_of_two() {
        let adrs =
            ["docs/adr/0007-a.md", "pay/docs/adr/0007-b.md", "docs/adr/0008-c.md", "docs/adr/0008-d.md"].map(path);
        let meant = |text, from| Reference::all_in(text).first()?.resolve(&path(from), &adrs).map(RelPath::stem);
        assert_eq!(meant("// See ADR-7.", "src/a.rs"), Some("0007-a"));
        assert_eq!(meant("# adr 0007", "pay/a.py"), Some("0007-b"));
        assert_eq!(meant("see docs/adr/0008-d.md", "a.py"), Some("0008-d"));
        assert_eq!(meant("ADR 8", "a.py"), None);
        assert_eq!(meant("quadr 7", "a.py"), None);
    }
}
