//! Images, audio and PDFs that a model can be shown.

use base64::{Engine, prelude::BASE64_STANDARD};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Media {
    pub(super) media_type: &'static str,
    pub(super) extension: &'static str,
    pub(super) bytes: Vec<u8>,
}

impl Media {
    /// PNG, JPEG, GIF, WebP, WAV, MP3 or PDF, told by content. These are what the vendors' APIs take.
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        let (media_type, extension) = match &bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => ("image/png", "png"),
            [0xff, 0xd8, 0xff, ..] => ("image/jpeg", "jpg"),
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => ("image/gif", "gif"),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => ("image/webp", "webp"),
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => ("audio/wav", "wav"),
            [b'I', b'D', b'3', 2..=4, ..] | [0xff, 0xfb | 0xfa | 0xf3 | 0xf2 | 0xe3, ..] => ("audio/mpeg", "mp3"),
            [b'%', b'P', b'D', b'F', b'-', ..] => ("application/pdf", "pdf"),
            _ => return None,
        };
        Some(Self { media_type, extension, bytes })
    }

    /// Such as `image/png`.
    pub fn media_type(&self) -> &'static str {
        self.media_type
    }

    pub(super) fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}
