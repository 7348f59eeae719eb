//! What a step does, in the words that people write rules in. `uv add orjson` never says "dependency".

use tacit_codemap::Language;
use tacit_model::RelPath;

const DEPENDENCY: &str = "dependency package";
const PACKAGE_MANAGERS: &str =
    "pip pip3 uv poetry pdm pipenv conda npm pnpm yarn bun cargo go gem bundle composer dotnet";
const ADDING: &str = "add install i get require";
const MANIFESTS: &str = "pyproject.toml setup.py setup.cfg requirements.txt package.json Cargo.toml go.mod Gemfile \
    composer.json pom.xml build.gradle build.gradle.kts";
const FORMATS: [(&str, &str); 5] =
    [("md", "Markdown"), ("rst", "reStructuredText"), ("yml", "YAML"), ("sh", "shell script"), ("sql", "SQL")];

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub(super) fn of_command(command: &str) -> Option<&'static str> {
    command.split(['\n', ';', '&', '|']).find_map(|simple| {
        let words: Vec<&str> = simple.split_whitespace().filter(|word| !word.starts_with('-')).collect();
        (0..words.len()).find_map(|start| match words[start..] {
            [tool, verb, package, ..] if has(PACKAGE_MANAGERS, tool) && has(ADDING, verb) => {
                // A list or a folder holds what the project has already.
                (!package.starts_with('.') && !package.ends_with(".txt")).then_some(DEPENDENCY)
            }
            [tool, "publish", ..] if has(PACKAGE_MANAGERS, tool) => Some("release"),
            ["git", "tag", _, ..] | ["twine", "upload", ..] => Some("release"),
            _ => None,
        })
    })
}

/// Only a new file's language is a choice.
pub(super) fn of_file(path: &RelPath, is_new: bool) -> Option<&'static str> {
    let ending = path.extension();
    match () {
        () if has(MANIFESTS, path.name()) => Some(DEPENDENCY),
        () if !is_new => None,
        () => FORMATS
            .iter()
            .find(|(known, _)| *known == ending)
            .map(|(_, name)| *name)
            .or(Language::of(path).map(|it| it.name)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taking_on_a_package_differs_from_installing_the_known_ones() {
        for command in ["python -m pip install -U httpx", "cd web && pnpm add -D left-pad", "uv pip install rich"] {
            assert_eq!(of_command(command), Some(DEPENDENCY), "{command}");
        }
        for command in ["npm install && npm test", "pip install -r requirements.txt", "pip install -e .", "git add x"] {
            assert_eq!(of_command(command), None, "{command}");
        }
        assert_eq!(["git tag -a v2", "cargo publish"].map(of_command), [Some("release"); 2]);
    }

    #[test]
    fn a_format_counts_only_for_a_new_file() {
        let deed = |path: &str, is_new| of_file(&path.parse().unwrap(), is_new);
        assert_eq!([deed("docs/a.md", true), deed("docs/a.md", false)], [Some("Markdown"), None]);
        assert_eq!(deed("web/package.json", false), Some(DEPENDENCY));
    }
}
