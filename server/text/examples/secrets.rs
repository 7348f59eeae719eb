//! Counts alarms in the texts on standard input, with a NUL between them: `git log -z --format=%B | secrets`.

use std::{
    io::{self, Read},
    time::Instant,
};

use tacit_text::secrets;

fn main() -> io::Result<()> {
    let mut input = Vec::new();
    io::stdin().read_to_end(&mut input)?;
    let input = String::from_utf8_lossy(&input);
    let started = Instant::now();
    secrets::find("Why does the checkout round down?");
    let first_call = started.elapsed();
    let (mut texts, mut flagged) = (0, 0);
    for text in input.split_terminator('\0') {
        let found = secrets::find(text);
        (texts, flagged) = (texts + 1, flagged + usize::from(!found.is_empty()));
        for secret in found {
            let before = &text[text.floor_char_boundary(secret.range.start.saturating_sub(50))..secret.range.start];
            println!("{}: {before:?} {:.60?}", secret.kind, &text[secret.range]);
        }
    }
    println!("{flagged} of {texts} texts, {} bytes in {:?}; first call {first_call:?}", input.len(), started.elapsed());
    Ok(())
}
