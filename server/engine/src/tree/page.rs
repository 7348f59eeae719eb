//! Pages of a listing, with a cursor that is refused once the folder has changed.

use std::ops::Range;

use serde::Serialize;
use tacit_model::{Code, Digest, Error, Item, Result};

const PAGE_ITEMS: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub struct Page {
    pub items: Vec<Item>,
    /// For the next page, if there is one.
    pub cursor: Option<String>,
}

impl Page {
    pub fn of(mut items: Vec<Item>, cursor: Option<&str>) -> Result<Self> {
        let marks = items.iter().flat_map(|item| [item.id.as_str(), item.revision.as_str()]);
        let (range, cursor) = span(items.len(), marks, cursor)?;
        Ok(Self { items: items.drain(range).collect(), cursor })
    }
}

/// Which of `total` rows the page holds, and the next cursor. `marks` change whenever the rows do.
pub(super) fn span<'a>(
    total: usize,
    marks: impl Iterator<Item = &'a str>,
    cursor: Option<&str>,
) -> Result<(Range<usize>, Option<String>)> {
    let state = Digest::of(marks.collect::<Vec<_>>().join("\0")).short();
    let start = match cursor
        .map(|cursor| cursor.split_once('-').and_then(|(start, seen)| Some((start.parse::<usize>().ok()?, seen))))
    {
        None => 0,
        Some(Some((start, seen))) if seen == state => start.min(total),
        Some(Some(_)) => {
            return Err(Error::new(
                Code::Conflict,
                "the folder changed since that page",
                "List it again from the start.",
            ));
        }
        Some(None) => {
            return Err(Error::invalid("that is not a cursor", "Use the `cursor` of the page before, as it is."));
        }
    };
    let end = total.min(start + PAGE_ITEMS);
    Ok((start..end, (end < total).then(|| format!("{end}-{state}"))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_leads_to_the_last_page_unless_the_rows_changed() {
        let page = |mark, cursor| span(PAGE_ITEMS + 1, [mark].into_iter(), cursor).map_err(|cause| cause.code);
        let (first, cursor) = page("a", None).unwrap();
        assert_eq!(first, 0..PAGE_ITEMS);
        assert_eq!(page("a", cursor.as_deref()), Ok((PAGE_ITEMS..PAGE_ITEMS + 1, None)));
        assert_eq!(page("b", cursor.as_deref()), Err(Code::Conflict));
        assert_eq!(page("a", Some("next")), Err(Code::Invalid));
    }
}
