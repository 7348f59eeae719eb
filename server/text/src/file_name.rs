//! Names that every system can give to a file.

const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
const NUMBERED_DEVICES: [&str; 2] = ["com", "lpt"];

/// False for a name that Windows refuses. One such file in a commit keeps git from checking it out there.
pub fn is_portable_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ').to_ascii_lowercase();
    let numbered = stem.strip_suffix(|c: char| c.is_ascii_digit() || "¹²³".contains(c));
    let is_device = DEVICES.contains(&stem.as_str()) || numbered.is_some_and(|kind| NUMBERED_DEVICES.contains(&kind));
    !is_device && !name.ends_with(['.', ' ']) && !name.contains(|c: char| c < ' ' || r#"<>:"/\|?*"#.contains(c))
}

/// As `slug`, for a whole name of a file or a folder.
pub fn portable_slug(title: &str) -> String {
    let slug = crate::slug(title);
    if is_portable_name(&slug) { slug } else { format!("{slug}-1") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn devices_and_marks_of_windows_are_not_portable() {
        for name in ["aux", "CON.md", "nul .tar.gz", "com1", "LPT².txt", "a.", "a ", "a:b", "why?.md", "a\tb"] {
            assert!(!is_portable_name(name), "{name}");
        }
        for name in ["auxiliary.md", "con~x1.md", "com", "com10", ".gitignore", "café 1.md"] {
            assert!(is_portable_name(name), "{name}");
        }
        assert_eq!([portable_slug("Aux"), portable_slug("Aux power")], ["aux-1", "aux-power"]);
    }
}
