//! Decoding, front matter, words, chunking and secrets.
