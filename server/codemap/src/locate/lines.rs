//! Finds a range of lines again. Lines that only shifted within their file are intact.

use tacit_model::{Anchor, AnchorState, Error, Lines, Result};

use super::{Checkout, Code, DISTINCT_TOKENS, Location, fingerprint_of};
use crate::{fingerprint::Fingerprint, history::corresponding};

/// `None` for lines that hold only comments, which are anchored by their numbers.
pub(super) fn fingerprint(code: &Code, lines: Lines) -> Result<Option<Fingerprint>> {
    let all = code.all_lines();
    if lines.last > all.last {
        return Err(Error::invalid(
            format!("{} ends at line {}", code.path, all.last),
            format!("Give lines within {all}."),
        ));
    }
    Ok(code.tokens().of_lines(lines))
}

/// Only if the code is on the very same lines. Anywhere else it might be a twin.
pub(super) fn in_place(code: &Code, lines: Lines, wanted: Option<&Fingerprint>) -> Option<Location> {
    let is_there = lines.first <= code.all_lines().last
        && wanted.is_none_or(|wanted| code.tokens().of_lines(lines).as_ref() == Some(wanted));
    is_there.then(|| Location::at(AnchorState::Intact, &code.path, Some(lines)))
}

impl Checkout<'_> {
    pub(super) fn follow_lines(&self, anchor: &Anchor) -> Option<Location> {
        let (wanted, original) = (fingerprint_of(anchor)?, self.original(anchor));
        let since = self.since(anchor, original.as_ref());
        let home = since.home(&anchor.path);
        let code = self.code(home);
        let state = if *home == anchor.path { AnchorState::Intact } else { AnchorState::Moved };
        let mut here = code.as_ref().map(|code| code.tokens().find_lines(&wanted)).unwrap_or_default();
        let mut expected = code.as_ref().and(anchor.lines);
        if let Some((original, code)) = original.as_ref().zip(code.as_ref()) {
            expected = corresponding(original.code.file.text(), original.lines, code.file.text());
            if here.len() > 1 || original.code.tokens().find_lines(&wanted).len() > 1 {
                here.retain(|found| {
                    expected.is_some_and(|lines| found.first <= lines.last && lines.first <= found.last)
                });
            }
        }
        let here = here.into_iter().map(|lines| Location::at(state, home, Some(lines))).collect();
        let elsewhere = || {
            let mut found = Vec::new();
            for other in self.code_where(since.files_like(&anchor.path).skip(1), |_| wanted.length() >= DISTINCT_TOKENS)
            {
                let places = other.tokens().find_lines(&wanted);
                if !places.is_empty()
                    && since.earlier(&other.path).is_none_or(|then| then.tokens().find_lines(&wanted).is_empty())
                {
                    found.extend(
                        places.into_iter().map(|lines| Location::at(AnchorState::Moved, &other.path, Some(lines))),
                    );
                }
            }
            Location::only(anchor, found)
        };
        Location::only(anchor, here).or_else(elsewhere).or_else(|| {
            let (lines, end) = (expected?, code?.all_lines().last);
            let lines = Lines { last: lines.last.min(end), ..lines };
            (lines.first <= end).then(|| Location::at(AnchorState::Changed, home, Some(lines)))
        })
    }
}
