//! Secrets in tables: under a column's label, or beside a row's. Sheets reach us as Markdown tables.

use super::{
    Found,
    labelled::{is_generated, place},
    labels::{Class, Label},
    value::{is_chosen_words, is_literal_password, is_password, is_random},
};

const DELIMITERS: [char; 4] = ['|', '\t', ';', ','];
/// A longer cell is a sentence that mentions a label.
const LABEL_WORDS: usize = 4;

struct Header<'a> {
    delimiter: char,
    width: usize,
    columns: Vec<(usize, &'a Label)>,
}

/// `labels` are in the order of their ends.
pub(super) fn find(text: &str, mut labels: &[Label], found: &mut Vec<Found>) {
    let mut header: Option<Header> = None;
    for line in text.lines() {
        if labels.is_empty() && header.is_none() {
            break;
        }
        let end = place(text, line).end;
        let own;
        (own, labels) = labels.split_at(labels.iter().take_while(|label| label.range.end <= end).count());
        let mut take = |cell: Option<&&str>, label: &Label, are_words_safe: bool| {
            let secret = cell.filter(|cell| is_secret(cell, label, are_words_safe));
            secret.inspect(|cell| found.push((place(text, cell), label.kind()))).is_some()
        };
        header = header.filter(|Header { delimiter, width, columns }| {
            let row = cells(line, *delimiter);
            let belongs = row.len() == *width || row.len() > 1 && *delimiter != ',';
            for (column, label) in columns.iter().filter(|_| belongs) {
                take(row.get(*column), label, *column > usize::from(*delimiter == '|'));
            }
            belongs || line.starts_with('+')
        });
        let delimiter = DELIMITERS.into_iter().find(|sign| !own.is_empty() && line.trim().contains(*sign));
        let Some(delimiter) = delimiter else { continue };
        let row = cells(line, delimiter);
        // Lists of arguments and sentences have commas too.
        if matches!(delimiter, ',' | ';')
            && (line.contains(['=', '{']) || line.starts_with([' ', '\t']) || line.ends_with(['.', ',', ';', ')']))
        {
            continue;
        }
        let mut columns = Vec::new();
        for label in own {
            let column = row.partition_point(|cell| place(text, cell).end < label.range.end);
            let Some(cell) = row.get(column).filter(|cell| cell.len() < 80) else { continue };
            let beyond = text.get(label.range.end..place(text, cell).end).unwrap_or_default().trim_start();
            let is_label =
                cell.split(' ').count() <= LABEL_WORDS && (beyond.is_empty() || beyond.starts_with(['(', ':']));
            let is_spaced = line.contains(", ") && delimiter == ',';
            if is_label && !take(row.get(column + 1).filter(|_| !is_spaced), label, false) {
                columns.push((column, label));
            }
        }
        if header.is_none() && !columns.is_empty() {
            header = Some(Header { delimiter, width: row.len(), columns });
        }
    }
}

fn is_secret(cell: &str, label: &Label, are_words_safe: bool) -> bool {
    let is_chosen = || is_password(cell) || is_literal_password(cell) || are_words_safe && is_chosen_words(cell, 8);
    !cell.contains(' ')
        && (is_random(cell) || is_generated(cell) || label.class == Class::Password && !label.is_vague && is_chosen())
}

/// Without their padding, quotes and emphasis.
fn cells(line: &str, delimiter: char) -> Vec<&str> {
    let (mut is_quoted, mut last) = (false, ' ');
    let is_border = |letter: char| {
        is_quoted ^= letter == '"' && delimiter != '|';
        std::mem::replace(&mut last, letter) != '\\' && letter == delimiter && !is_quoted
    };
    line.split(is_border).map(|cell| cell.trim().trim_matches(['"', '`', '*'])).collect()
}
