//! Bounds the messages that the servers read, since their transports would buffer any amount.

use std::sync::{Arc, OnceLock};

use tacit_model::{Code, Error, Result};
use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdin};

use crate::cli::output;

/// Holds an open file of the largest size that can be indexed, or a prompt with a few pictures.
pub const MOST_BYTES: u64 = 64 << 20;
const MOST_HEADER_BYTES: u64 = 8 << 10;
const PIPE_BYTES: usize = 64 << 10;

/// Why the input was cut off, if it was.
#[derive(Clone, Default)]
pub struct Refusal(Arc<OnceLock<Error>>);

impl Refusal {
    /// Fails with `too-large` if the input was cut off.
    pub fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }

    fn of(&self, what: &str, most: &str) -> io::Result<()> {
        let message = format!("{what} is larger than {most}");
        self.0.get_or_init(|| Error::new(Code::TooLarge, message, "Send only the part that matters."));
        Ok(())
    }
}

/// Standard input as MCP's lines. It ends at one that is too long, whose id is unknown, so that none could answer it.
pub fn lines(refusal: &Refusal) -> DuplexStream {
    let (mut from, mut to, stream, refusal) = pipe(refusal);
    tokio::spawn(async move {
        loop {
            let mut line = Vec::new();
            match (&mut from).take(MOST_BYTES + 1).read_until(b'\n', &mut line).await? as u64 {
                0 => return io::Result::Ok(()),
                length if length > MOST_BYTES => return refusal.of("a message", "64 MiB"),
                _ => to.write_all(&line).await?,
            }
        }
    });
    stream
}

/// Standard input as LSP's messages, without those that are too long: opening a huge file must not end the server.
pub fn framed(refusal: &Refusal) -> DuplexStream {
    let (mut from, mut to, stream, refusal) = pipe(refusal);
    tokio::spawn(async move {
        loop {
            let (mut header, mut allowed) = (Vec::new(), (&mut from).take(MOST_HEADER_BYTES));
            while !header.ends_with(b"\r\n\r\n") && !header.ends_with(b"\n\n") {
                if allowed.read_until(b'\n', &mut header).await? == 0 {
                    return if allowed.limit() == 0 { refusal.of("a message's header", "8 KiB") } else { Ok(()) };
                }
            }
            let mut body = (&mut from).take(stated_length(&header).unwrap_or(0));
            if body.limit() > MOST_BYTES {
                output::note("a message is larger than 64 MiB, and is passed over");
                io::copy_buf(&mut body, &mut io::sink()).await?;
            } else {
                to.write_all(&header).await?;
                io::copy_buf(&mut body, &mut to).await?;
            }
        }
    });
    stream
}

fn pipe(refusal: &Refusal) -> (BufReader<Stdin>, DuplexStream, DuplexStream, Refusal) {
    let (to, stream) = io::duplex(PIPE_BYTES);
    (BufReader::with_capacity(PIPE_BYTES, io::stdin()), to, stream, refusal.clone())
}

fn stated_length(header: &[u8]) -> Option<u64> {
    let fields = str::from_utf8(header).ok()?.lines().filter_map(|line| line.split_once(':'));
    fields
        .filter(|(name, _)| name.trim().eq_ignore_ascii_case("content-length"))
        .find_map(|(_, it)| it.trim().parse().ok())
}
