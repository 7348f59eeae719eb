//! The languages that Tacit parses, as a table.

use std::{fmt, sync::OnceLock};

use tacit_model::RelPath;

use crate::tags::Tags;

pub struct Language {
    /// Its folder under `grammars/`.
    pub id: &'static str,
    /// As people write it.
    pub name: &'static str,
    endings: &'static [&'static str],
    /// Whole file names that have no telling ending.
    file_names: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    queries: &'static [&'static str],
    /// Nodes that belong to the one definition inside them, such as `export` or a decorator.
    pub(crate) wrappers: &'static [&'static str],
    /// Nodes that belong to the definition after them, as its comments do.
    pub(crate) attributes: &'static [&'static str],
    tags: OnceLock<Result<Tags, String>>,
}

macro_rules! query {
    ($file:literal) => {
        include_str!(concat!("../../../grammars/", $file, ".scm"))
    };
}

const SCRIPT_WRAPPERS: &[&str] =
    &["lexical_declaration", "variable_declaration", "expression_statement", "ambient_declaration", "export_statement"];

static LANGUAGES: [Language; 12] = [
    Language::new("rust", "Rust", &["rs"], || tree_sitter_rust::LANGUAGE.into(), &[query!("rust/symbols")])
        .attributes(&["attribute_item"]),
    Language::new(
        "typescript",
        "TypeScript",
        &["ts", "mts", "cts"],
        || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        &[query!("javascript/symbols"), query!("typescript/symbols")],
    )
    .wrappers(SCRIPT_WRAPPERS)
    .attributes(&["decorator"]),
    Language::new(
        "tsx",
        "TSX",
        &["tsx"],
        || tree_sitter_typescript::LANGUAGE_TSX.into(),
        &[query!("javascript/symbols"), query!("typescript/symbols"), query!("tsx/symbols")],
    )
    .wrappers(SCRIPT_WRAPPERS)
    .attributes(&["decorator"]),
    Language::new(
        "javascript",
        "JavaScript",
        &["js", "jsx", "mjs", "cjs"],
        || tree_sitter_javascript::LANGUAGE.into(),
        &[query!("javascript/symbols"), query!("javascript/fields"), query!("tsx/symbols")],
    )
    .wrappers(SCRIPT_WRAPPERS),
    Language::new(
        "python",
        "Python",
        &["py", "pyi", "pyw"],
        || tree_sitter_python::LANGUAGE.into(),
        &[query!("python/symbols")],
    )
    .wrappers(&["decorated_definition", "expression_statement"]),
    Language::new("go", "Go", &["go"], || tree_sitter_go::LANGUAGE.into(), &[query!("go/symbols")]).wrappers(&[
        "type_declaration",
        "const_declaration",
        "var_declaration",
    ]),
    Language::new("java", "Java", &["java"], || tree_sitter_java::LANGUAGE.into(), &[query!("java/symbols")]),
    Language::new("c", "C", &["c"], || tree_sitter_c::LANGUAGE.into(), &[query!("c/symbols")]),
    // A `.h` file may be either language, and the C++ grammar reads both.
    Language::new(
        "cpp",
        "C++",
        &["cpp", "cc", "cxx", "c++", "h", "hpp", "hh", "hxx", "ipp"],
        || tree_sitter_cpp::LANGUAGE.into(),
        &[query!("c/symbols"), query!("cpp/symbols")],
    )
    .wrappers(&["template_declaration"]),
    Language::new("csharp", "C#", &["cs"], || tree_sitter_c_sharp::LANGUAGE.into(), &[query!("csharp/symbols")]),
    Language::new(
        "ruby",
        "Ruby",
        &["rb", "rake", "gemspec"],
        || tree_sitter_ruby::LANGUAGE.into(),
        &[query!("ruby/symbols")],
    )
    .file_names(&["Rakefile", "Gemfile"]),
    Language::new("php", "PHP", &["php"], || tree_sitter_php::LANGUAGE_PHP.into(), &[query!("php/symbols")]),
];

impl Language {
    const fn new(
        id: &'static str,
        name: &'static str,
        endings: &'static [&'static str],
        grammar: fn() -> tree_sitter::Language,
        queries: &'static [&'static str],
    ) -> Self {
        let tags = OnceLock::new();
        Self { id, name, endings, file_names: &[], grammar, queries, wrappers: &[], attributes: &[], tags }
    }

    const fn file_names(mut self, names: &'static [&'static str]) -> Self {
        self.file_names = names;
        self
    }

    const fn wrappers(mut self, kinds: &'static [&'static str]) -> Self {
        self.wrappers = kinds;
        self
    }

    const fn attributes(mut self, kinds: &'static [&'static str]) -> Self {
        self.attributes = kinds;
        self
    }

    pub fn all() -> &'static [Self] {
        &LANGUAGES
    }

    /// The language of a file, by its name.
    pub fn of(path: &RelPath) -> Option<&'static Self> {
        let ending = path.extension();
        LANGUAGES.iter().find(|it| it.endings.contains(&ending.as_str()) || it.file_names.contains(&path.name()))
    }

    pub fn grammar(&self) -> tree_sitter::Language {
        (self.grammar)()
    }

    pub(crate) fn query(&self) -> String {
        self.queries.concat()
    }

    /// Compiled on first use. The samples' test shows that each one compiles.
    pub(crate) fn tags(&self) -> Result<&Tags, &String> {
        self.tags.get_or_init(|| Tags::compile(&self.grammar(), &self.query())).as_ref()
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

#[cfg(test)]
mod tests {
    use std::{fmt::Write, fs, path::Path};

    use super::*;
    use crate::ParsedFile;

    #[test]
    fn each_sample_gives_the_outline_beside_it() {
        let problems: Vec<_> =
            LANGUAGES.iter().filter_map(|it| Some(format!("{}: {}", it.id, it.tags().err()?))).collect();
        assert!(problems.is_empty(), "{}", problems.join("\n"));
        for language in &LANGUAGES {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../grammars").join(language.id);
            let name = format!("sample.{}", language.endings[0]);
            let text = tacit_text::decode(&fs::read(folder.join(&name)).unwrap());
            let file = ParsedFile::parse(&name.parse().unwrap(), text);
            assert!(!file.tree().unwrap().root_node().has_error(), "{name} does not parse");
            let mut outline = format!("{}\n\n", file.summary());
            for symbol in file.symbols() {
                assert!(symbol.name.ends_with(&file.text()[symbol.name_bytes.clone()]), "{symbol:?}");
                assert_eq!(file.node(symbol).unwrap().byte_range(), symbol.bytes);
                writeln!(outline, "{} {} {}: {}", symbol.lines, symbol.kind, symbol.name, symbol.signature).unwrap();
            }
            write!(outline, "\nreferences: {}", file.references().join(" ")).unwrap();
            insta::with_settings!({snapshot_path => folder, prepend_module_to_snapshot => false, omit_expression => true}, {
                insta::assert_snapshot!("outline", outline);
            });
        }
    }

    #[test]
    fn a_file_is_known_by_its_ending_in_any_case_or_by_its_name() {
        let id = |path: &str| Language::of(&path.parse().unwrap()).map(|language| language.id);
        assert_eq!(
            [id("a/B.PY"), id("Rakefile"), id("a.d.ts"), id("notes.md")],
            [Some("python"), Some("ruby"), Some("typescript"), None]
        );
    }
}
