//! Hidden and deleted text in Word's binary format. The offsets and codes are those of [MS-DOC].

use std::{
    io::{self, Cursor, Read, Write},
    ops::Range,
};

const MAIN_STREAM: &str = "WordDocument";
/// Where the file's header says that each table is.
const STYLES: usize = 0xA2;
const CHARACTER_PAGES: usize = 0xFA;
const PARAGRAPH_PAGES: usize = 0x102;
const PIECES: usize = 0x1A2;
const PAGE_BYTES: usize = 512;
/// Properties of a run.
const VANISH: usize = 0x083C;
const DELETED: usize = 0x0800;
const CHARACTER_STYLE: usize = 0x4A30;
/// An optional hyphen, which is read as nothing and keeps every offset right.
const NOTHING: u8 = 0x1F;
const GENERATIONS: usize = 64;

pub(super) fn shown(bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes.to_vec()))?;
    let mut stream = |name: &str| {
        let mut content = Vec::new();
        file.open_stream(name)?.read_to_end(&mut content).map(|_| content)
    };
    let main = stream(MAIN_STREAM)?;
    let tables =
        stream(if number(&main, 0x0A, 2).unwrap_or(0) & 0x200 == 0 { "0Table" } else { "1Table" }).unwrap_or_default();
    let table = |field: usize| tables.get(number(&main, field, 4)?..)?.get(..number(&main, field + 4, 4)?);
    let styles = table(STYLES).and_then(styles).unwrap_or_default();
    let style_hides = |style: usize| {
        let line = std::iter::successors(styles.get(style), |(base, _)| styles.get(*base)).take(GENERATIONS);
        line.filter_map(|(_, own)| property(own, VANISH))
            .find(|value| *value != 0x80)
            .is_some_and(|value| value & 1 == 1)
    };
    // One flag for each byte of the stream.
    let mut hidden = vec![false; main.len()];
    for (range, entry) in runs(&main, table(PARAGRAPH_PAGES).unwrap_or_default(), 13) {
        let style = number(entry, if entry.first() == Some(&0) { 2 } else { 1 }, 2).unwrap_or(0);
        hidden.get_mut(range).unwrap_or_default().fill(style_hides(style));
    }
    for (range, entry) in runs(&main, table(CHARACTER_PAGES).unwrap_or_default(), 1) {
        let own = entry.split_first().and_then(|(length, rest)| rest.get(..usize::from(*length))).unwrap_or_default();
        let (by_style, stated) = (property(own, CHARACTER_STYLE).is_some_and(style_hides), property(own, VANISH));
        let is_deleted = property(own, DELETED).is_some_and(|value| value & 1 == 1);
        for flag in hidden.get_mut(range).unwrap_or_default() {
            *flag = is_deleted
                || match stated {
                    Some(value @ (0 | 1)) => value == 1,
                    Some(0x81) => !(*flag || by_style),
                    _ => *flag || by_style,
                };
        }
    }
    let mut shown = main.clone();
    for (range, width) in table(PIECES).and_then(pieces).unwrap_or_default() {
        for at in (range.start..range.end.min(main.len())).step_by(width).filter(|at| hidden[*at]) {
            // Marks of paragraphs, cells and fields stay.
            if number(&main, at, width).is_some_and(|letter| letter >= 0x20) {
                shown[at..at + width].copy_from_slice(&[NOTHING, 0][..width]);
            }
        }
    }
    if shown == main {
        return Ok(None);
    }
    let mut stream = file.open_stream(MAIN_STREAM)?;
    stream.write_all(&shown).and_then(|()| stream.flush())?;
    drop(stream);
    Ok(Some(file.into_inner().into_inner()))
}

fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..)?.get(..width)?.iter().rev().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
}

/// The last value that a list of properties gives this one.
fn property(list: &[u8], wanted: usize) -> Option<usize> {
    let (mut at, mut value) = (0, None);
    while let Some(code) = number(list, at, 2) {
        let width = [1, 1, 2, 4, 2, 2, 1 + number(list, at + 2, 1).unwrap_or(0), 3][code >> 13];
        value = if code == wanted { number(list, at + 2, width) } else { value };
        at += 2 + width;
    }
    value
}

/// Each style's base and character properties.
fn styles(sheet: &[u8]) -> Option<Vec<(usize, &[u8])>> {
    let (mut at, fixed) = (2 + number(sheet, 0, 2)?, number(sheet, 4, 2)?);
    let mut styles = Vec::new();
    while let Some(style) = counted(sheet, at) {
        let read = || {
            let (kind, mut at) = (number(style, 2, 2)?, fixed + 4 + 2 * number(style, fixed, 2)?);
            // A paragraph style has its paragraph's properties first.
            if kind & 0xF == 1 {
                at += 2 + number(style, at, 2)?.next_multiple_of(2);
            }
            Some((kind >> 4, counted(style, at)?))
        };
        styles.push(read().unwrap_or((usize::MAX, &[])));
        at += 2 + style.len();
    }
    Some(styles)
}

fn counted(bytes: &[u8], at: usize) -> Option<&[u8]> {
    bytes.get(at + 2..)?.get(..number(bytes, at, 2)?)
}

/// Stretches of the stream, each with its page from where its properties start.
fn runs<'a>(main: &'a [u8], pages: &[u8], entry_bytes: usize) -> Vec<(Range<usize>, &'a [u8])> {
    let count = pages.len().saturating_sub(4) / 8;
    let page =
        |place| main.get((number(pages, 4 * (count + 1 + place), 4)? & 0x3F_FFFF) * PAGE_BYTES..)?.get(..PAGE_BYTES);
    let in_page = |page: &'a [u8]| {
        let count = usize::from(page[PAGE_BYTES - 1]);
        (0..count).filter_map(move |run| {
            let start = 2 * number(page, 4 * (count + 1) + run * entry_bytes, 1)?;
            Some((
                number(page, 4 * run, 4)?..number(page, 4 * run + 4, 4)?,
                if start == 0 { &[] } else { &page[start..] },
            ))
        })
    };
    (0..count).filter_map(page).flat_map(in_page).collect()
}

/// Where the text is, and how many bytes a letter has there.
fn pieces(mut table: &[u8]) -> Option<Vec<(Range<usize>, usize)>> {
    while table.first() == Some(&1) {
        table = table.get(3 + number(table, 1, 2)?..)?;
    }
    let (count, table) = (number(table, 1, 4)?.saturating_sub(4) / 12, table.get(5..)?);
    let piece = |place: usize| {
        let letters = number(table, 4 * place + 4, 4)?.checked_sub(number(table, 4 * place, 4)?)?;
        let stated = number(table, 4 * (count + 1) + 8 * place + 2, 4)?;
        let (start, width) = if stated & 1 << 30 == 0 { (stated, 2) } else { ((stated & !(3 << 30)) / 2, 1) };
        Some((start..start + letters * width, width))
    };
    (0..count).map(piece).collect()
}
