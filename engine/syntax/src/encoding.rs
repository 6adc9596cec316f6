//! The encodings that a text file may have: UTF-8, or UTF-16 with a byte-order mark.

const MARK: &str = "\u{feff}";
const UTF16_MARK_LENGTH: usize = 2;

/// How a text was stored, so that an edit can be written back the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Self::Utf8WithMark,
            [0xFF, 0xFE, ..] => Self::Utf16Le,
            [0xFE, 0xFF, ..] => Self::Utf16Be,
            _ => Self::Utf8,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            _ => self.encode_without_mark(&format!("{MARK}{text}")),
        }
    }

    pub fn encode_without_mark(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 | Self::Utf8WithMark => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// Where each character that `decode` returns starts in the bytes, and then where the last ends.
pub fn char_offsets(bytes: &[u8]) -> Vec<usize> {
    let encoding = Encoding::of(bytes);
    let mark_length = encoding.encode("").len();
    let mut lengths = Vec::new();
    if matches!(encoding, Encoding::Utf16Le | Encoding::Utf16Be) {
        lengths.extend(
            decode(bytes.to_vec())
                .chars()
                .map(|char| 2 * char.len_utf16()),
        );
    } else {
        for chunk in bytes[mark_length..].utf8_chunks() {
            lengths.extend(chunk.valid().chars().map(char::len_utf8));
            lengths.extend(Some(chunk.invalid().len()).filter(|length| *length > 0));
        }
    }
    let ends = lengths.into_iter().scan(mark_length, |offset, length| {
        *offset += length;
        Some(*offset)
    });
    std::iter::once(mark_length).chain(ends).collect()
}

/// Returns the text in these bytes, without a byte-order mark. Invalid bytes become U+FFFD.
pub fn decode(mut bytes: Vec<u8>) -> String {
    match Encoding::of(&bytes) {
        Encoding::Utf8 => decode_utf8(bytes),
        Encoding::Utf8WithMark => {
            bytes.drain(..MARK.len());
            decode_utf8(bytes)
        }
        Encoding::Utf16Le => decode_utf16(&bytes[UTF16_MARK_LENGTH..], u16::from_le_bytes),
        Encoding::Utf16Be => decode_utf16(&bytes[UTF16_MARK_LENGTH..], u16::from_be_bytes),
    }
}

/// Valid text, which is the usual case, is not copied.
fn decode_utf8(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

fn decode_utf16(bytes: &[u8], to_unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, _odd_byte) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(to_unit).collect();
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_back_and_is_recognised() {
        for encoding in [
            Encoding::Utf8,
            Encoding::Utf8WithMark,
            Encoding::Utf16Le,
            Encoding::Utf16Be,
        ] {
            let bytes = encoding.encode("café 🦀\r\n");
            assert_eq!(Encoding::of(&bytes), encoding);
            assert_eq!(decode(bytes), "café 🦀\r\n");
        }
    }
}
