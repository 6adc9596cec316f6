//! Recognises the reports and snapshots that `truth` itself wrote.

/// How each report for machines starts, and another text near its start. White space is left out.
const REPORT_HEADS: &[(&str, &str)] = &[
    ("{\"schema_version\"", "\"verdict\""),
    ("{\"schema_version\"", "\"captured_at\""),
    ("{\"exists\"", "\"foundIn\""),
    ("{\"version\"", "\"driver\":{\"name\":\"truth\""),
    ("<?xml", "<testsuitesname=\"truth\""),
    ("#HELPtruth_", ""),
];
const REPORT_HEAD_LENGTH: usize = 200;
/// How the verdict's line starts in each report for people. The last is a colour.
const VERDICT_STARTS: &[&str] = &["PASS  ", "DRIFT  ", "ERROR  ", "### truth: ", "\x1b[1;3"];
const VERDICT_SEPARATOR: &str = " · ";

/// Whether this is a report or a snapshot of `truth`.
pub fn is_own_output(text: &[u8]) -> bool {
    is_machine_report(text) || has_verdict_line(text)
}

pub(super) fn is_machine_report(text: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&text[..text.len().min(REPORT_HEAD_LENGTH)]);
    let head: String = head.split_whitespace().collect();
    REPORT_HEADS
        .iter()
        .any(|(start, mark)| head.starts_with(start) && head.contains(mark))
}

/// A report for people may stand anywhere in a log, so the whole text is searched.
fn has_verdict_line(text: &[u8]) -> bool {
    memchr::memmem::find_iter(text, VERDICT_SEPARATOR).any(|separator| {
        let line_start =
            memchr::memrchr(b'\n', &text[..separator]).map_or(0, |newline| newline + 1);
        let line = &text[line_start..separator];
        VERDICT_STARTS
            .iter()
            .any(|start| line.starts_with(start.as_bytes()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_reports_are_recognised() {
        assert!(is_machine_report(
            b"{\n  \"schema_version\": 1,\n  \"verdict\": \"pass\""
        ));
        assert!(!is_machine_report(b"{\"schema_version\": 1}"));
        assert!(has_verdict_line(
            "log\nPASS  3 claims hold · 4 ms".as_bytes()
        ));
        assert!(!has_verdict_line("print('PASS  a · b')".as_bytes()));
    }
}
