//! A PDF page's strings in the order that they are drawn, for the pages that the layout pass cannot read: a scan's
//! invisible text layer, vertical writing, and fonts that name a standard character map in place of their own.

use std::{collections::HashMap, rc::Rc};

use hayro_cmap::{BfString, CMap, CMapName, load_embedded};
use lopdf::{Dictionary, Document, Encoding, Object, ObjectId, content::Content};

/// A gap inside a string that is wider than this, in thousandths of the font's size, is a space.
const WORD_GAP: f32 = 180.0;
/// Forms may draw each other in a circle, and pages inherit through a tree that may be one.
const DEPTH: usize = 8;
/// Forms that each draw several others multiply, however shallow they are.
const FORMS_A_PAGE: usize = 2000;

pub(super) struct Strings<'a> {
    file: &'a Document,
    standard_maps: HashMap<Vec<u8>, Option<Rc<CMap>>>,
    forms_left: usize,
}

enum Font<'a> {
    /// Codes are UTF-16.
    Unicode,
    /// Codes lead to the glyph numbers of one of Adobe's collections, and those to letters.
    Standard {
        glyphs: Rc<CMap>,
        letters: Rc<CMap>,
    },
    /// Two-byte codes, with the font's own map to letters.
    Mapped(Box<CMap>),
    Simple(Encoding<'a>),
}

impl<'a> Strings<'a> {
    pub fn new(file: &'a Document) -> Self {
        Self { file, standard_maps: HashMap::new(), forms_left: 0 }
    }

    /// Whether the layout pass would get this page's letters or their order wrong.
    pub fn is_needed(&self, page: ObjectId) -> bool {
        self.file.get_page_fonts(page).unwrap_or_default().values().any(|font| {
            let encoding = self.name(font, b"Encoding").unwrap_or_default();
            let to_unicode = font.get_deref(b"ToUnicode", self.file).ok();
            encoding.ends_with(b"-V")
                || to_unicode.is_some_and(|map| map.as_name().is_ok())
                || to_unicode.is_none() && self.collection(font).is_some()
        })
    }

    pub fn page(&mut self, page: ObjectId) -> String {
        let file = self.file;
        let parent = |node: &&'a Dictionary| inner(file, node, b"Parent");
        let lineage = std::iter::successors(file.get_dictionary(page).ok(), parent);
        let resources = lineage.take(DEPTH).find_map(|node| inner(file, node, b"Resources"));
        let mut text = String::new();
        self.forms_left = FORMS_A_PAGE;
        resources.into_iter().for_each(|resources| self.draw(&file.get_page_content(page), resources, 0, &mut text));
        text.lines().map(tacit_text::one_line).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn draw(&mut self, content: &[u8], resources: &'a Dictionary, depth: usize, text: &mut String) {
        let file = self.file;
        let resource =
            |kind: &[u8], name: &Object| inner(file, resources, kind)?.get_deref(name.as_name().ok()?, file).ok();
        let (mut fonts, mut current) = (HashMap::new(), Vec::new());
        // How far up the page the line is, and was when something was last shown.
        let (mut height, mut shown_at, mut moved) = (0.0, None, false);
        for operation in Content::decode(content).map(|content| content.operations).unwrap_or_default() {
            match (operation.operator.as_str(), &operation.operands[..]) {
                ("Tf", [name, ..]) => {
                    current = name.as_name().unwrap_or_default().to_vec();
                    fonts.entry(current.clone()).or_insert_with(|| self.font(resource(b"Font", name)?.as_dict().ok()?));
                }
                ("BT", _) => (height, moved) = (0.0, true),
                ("Td" | "TD", [_, up]) => (height, moved) = (height + up.as_float().unwrap_or(0.0), true),
                ("Tm", [.., up]) => (height, moved) = (up.as_float().unwrap_or(0.0), true),
                ("T*", _) => text.push('\n'),
                (operator @ ("Tj" | "TJ" | "'" | "\""), [.., shown]) => {
                    let Some(Some(font)) = fonts.get(&current) else { continue };
                    if operator.len() == 1
                        || shown_at.replace(height).is_none_or(|last: f32| (last - height).abs() > 1.0)
                    {
                        text.push('\n');
                    } else if moved {
                        space(text);
                    }
                    moved = false;
                    for piece in shown.as_array().map_or(std::slice::from_ref(shown), |pieces| &pieces[..]) {
                        match piece {
                            Object::String(codes, _) => font.write(codes, text),
                            gap if gap.as_float().is_ok_and(|gap| -gap > WORD_GAP) => space(text),
                            _ => {}
                        }
                    }
                }
                ("Do", [name]) if depth < DEPTH && self.forms_left > 0 => {
                    let Some(form) = resource(b"XObject", name).and_then(|form| form.as_stream().ok()) else {
                        continue;
                    };
                    if self.name(&form.dict, b"Subtype") == Some(b"Form") {
                        self.forms_left -= 1;
                        let resources = inner(file, &form.dict, b"Resources").unwrap_or(resources);
                        self.draw(&form.get_plain_content().unwrap_or_default(), resources, depth + 1, text);
                    }
                }
                _ => {}
            }
        }
    }

    fn font(&mut self, font: &'a Dictionary) -> Option<Font<'a>> {
        if self.name(font, b"Subtype") != Some(b"Type0") {
            return font.get_font_encoding(self.file).ok().map(Font::Simple);
        }
        match font.get_deref(b"ToUnicode", self.file) {
            Ok(Object::Stream(map)) => {
                Some(Font::Mapped(CMap::parse(&map.get_plain_content().ok()?, load_embedded)?.into()))
            }
            Ok(Object::Name(_)) if self.collection(font).is_none() => Some(Font::Unicode),
            _ => {
                let letters = self.standard_map(&[b"Adobe-", self.collection(font)?, b"-UCS2"].concat())?;
                Some(Font::Standard { glyphs: self.standard_map(self.name(font, b"Encoding")?)?, letters })
            }
        }
    }

    fn standard_map(&mut self, name: &[u8]) -> Option<Rc<CMap>> {
        let load = || match name {
            b"Identity-H" | b"Identity-V" => Some(CMap::identity_h()),
            _ => CMap::parse(load_embedded(CMapName::from_bytes(name))?, load_embedded),
        };
        self.standard_maps.entry(name.to_vec()).or_insert_with(|| load().map(Rc::new)).clone()
    }

    fn collection(&self, font: &'a Dictionary) -> Option<&'a [u8]> {
        let descendant = font.get_deref(b"DescendantFonts", self.file).ok()?.as_array().ok()?.first()?;
        let descendant = self.file.dereference(descendant).ok()?.1.as_dict().ok()?;
        let ordering =
            inner(self.file, descendant, b"CIDSystemInfo")?.get_deref(b"Ordering", self.file).ok()?.as_str().ok()?;
        matches!(ordering, b"Japan1" | b"GB1" | b"CNS1" | b"Korea1").then_some(ordering)
    }

    fn name(&self, dictionary: &'a Dictionary, key: &[u8]) -> Option<&'a [u8]> {
        dictionary.get_deref(key, self.file).ok()?.as_name().ok()
    }
}

fn inner<'a>(file: &'a Document, outer: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    outer.get_deref(key, file).ok()?.as_dict().ok()
}

/// Chinese and Japanese have no spaces, however their letters are spread.
fn space(text: &mut String) {
    text.extend((!text.ends_with(|letter| matches!(letter, '\u{3000}'..='\u{9fff}'))).then_some(' '));
}

impl Font<'_> {
    fn write(&self, mut codes: &[u8], text: &mut String) {
        let pairs = codes.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair));
        let push = |text: &mut String, letters| match letters {
            Some(BfString::Char(letter)) => text.push(letter),
            Some(BfString::String(letters)) => text.push_str(&letters),
            None => text.push(char::REPLACEMENT_CHARACTER),
        };
        match self {
            Self::Unicode => text.extend(char::decode_utf16(pairs).flatten()),
            Self::Mapped(map) => pairs.for_each(|code| push(text, map.lookup_bf_string(code.into()))),
            Self::Simple(encoding) => text.push_str(&encoding.bytes_to_string(codes).unwrap_or_default()),
            Self::Standard { glyphs, letters } => {
                while !codes.is_empty() {
                    let found = (1..=4).find_map(|length| {
                        let code = codes.get(..length)?.iter().fold(0, |code, byte| code << 8 | u32::from(*byte));
                        Some((length, glyphs.lookup_cid_code(code, length as u8)?))
                    });
                    push(text, found.and_then(|(_, glyph)| letters.lookup_bf_string(glyph)));
                    codes = &codes[found.map_or(1, |(length, _)| length)..];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use lopdf::{Stream, dictionary};
    use tacit_fuzz::Fuzzer;

    use super::*;

    /// The text of a page that draws `content`, where `/Again Do` draws it once more.
    fn drawn(content: &str) -> String {
        let mut file = Document::new();
        let form = file.add_object(Stream::new(dictionary! {"Subtype" => "Form"}, content.into()));
        let fonts = dictionary! {
            "Latin" => dictionary! {"Type" => "Font", "Subtype" => "Type1", "Encoding" => "WinAnsiEncoding"},
            "Wide" => dictionary! {"Type" => "Font", "Subtype" => "Type0", "ToUnicode" => "Identity-H"},
        };
        let resources = dictionary! {"Font" => fonts, "XObject" => dictionary! {"Again" => form}};
        let page = file.add_object(dictionary! {"Type" => "Page", "Contents" => form, "Resources" => resources});
        Strings::new(&file).page(page)
    }

    #[test]
    fn fuzz_pdf_strings() {
        let samples =
            ["BT /Latin 9 Tf 1 0 0 1 50 700 Tm [(Two) -300 (words)] TJ 0 -12 Td (Next) ' /Wide 9 Tf <8FDED83D> Tj ET"];
        assert_eq!(drawn(samples[0]), "Two words\nNext\n连");
        let pieces = " Tj ¦ TJ ¦ T* ¦ BT ¦ Td ¦(a)¦<FF>¦ /Wide 9 Tf ¦ /None Do ¦1e99¦\\377";
        Fuzzer { name: "PDF strings", samples: &samples, pieces, cases: 1000 }.run(drawn, |content, text| {
            assert!(text.lines().all(|line| !line.is_empty() && line == tacit_text::one_line(line)));
            assert!(text.chars().count() <= content.len());
            !text.is_empty()
        });
    }

    #[test]
    fn forms_that_multiply_are_drawn_only_so_often() {
        let text = drawn(&format!("BT /Latin 9 Tf (a) Tj ET {}", "/Again Do ".repeat(20)));
        assert_eq!(text.lines().count(), FORMS_A_PAGE + 1);
    }
}
