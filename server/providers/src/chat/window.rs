//! Finds out whether a server dropped part of a prompt to fit its context, as Ollama does without telling.

use tacit_model::{Cancel, Result};

use super::{Backend, Message, Prompt};
use crate::usage::Tokens;

/// No model has a context this small, so a lower count says only how much of the prompt the server had cached.
const SMALLEST_CONTEXT: u64 = 256;
/// Prose has four or five bytes a token, in any script.
const MOST_BYTES_A_TOKEN: u64 = 6;
/// A server cuts to its context or to half of it, give or take the few tokens that it always keeps.
const ROUND: u64 = 512;
const KEPT: u64 = 8;
const ADDED_WORDS: u64 = 64;

/// A count that looks cut is put to the test: if it stays the same for a longer prompt, it is the server's limit.
/// What that costs is added to `tokens`.
pub(super) fn was_cut(backend: &dyn Backend, prompt: &Prompt, tokens: &mut Tokens, cancel: &Cancel) -> Result<bool> {
    let (read, mut longer) = (tokens.input, prompt.clone());
    let [Message::User { text, media }] = longer.messages.as_mut_slice() else { return Ok(false) };
    let is_few = read < (prompt.system.len() + text.len()) as u64 / MOST_BYTES_A_TOKEN;
    let is_round = (read + KEPT) % ROUND <= 2 * KEPT;
    if read < SMALLEST_CONTEXT || !media.is_empty() || !(is_few || is_round) {
        return Ok(false);
    }
    text.extend((0..ADDED_WORDS).map(|number| format!(" {number}")));
    let Some(again) = backend.ask(&longer, 1, cancel)?.0.tokens else { return Ok(false) };
    *tokens = Tokens { input: read + again.input, output: tokens.output + again.output };
    Ok(again.input.abs_diff(read) < ADDED_WORDS / 2)
}
