use super::Unwrapped;

fn lines(text: &str) -> Vec<String> {
    Unwrapped::new(text.as_bytes(), 1)
        .text
        .lines()
        .filter(|line| !line.is_empty())
        .map(String::from)
        .collect()
}

#[test]
fn escapes_come_off_at_any_depth_even_when_cut() {
    let text = r#"exit status=50\\\\n[stdout]\\\\n{ \\\"Output\\\": \\\"+ curl \u0026 x\\\\\\\\n+ exit 5"#;
    assert_eq!(lines(text), ["exit status=50", "[stdout]", "{ \"Output\": \"", "+ curl & x", "+ exit 5"]);
}

#[test]
fn windows_paths_and_bash_patterns_keep_their_backslashes() {
    assert_eq!(lines(r"open C:\k\network\run.ps1\nnext"), [r"open C:\k\network\run.ps1", "next"]);
    assert_eq!(lines(r"+ [[ false == \\t\\r\\u\\e ]]\n+ exit 1"), [r"+ [[ false == \t\r\u\e ]]", "+ exit 1"]);
}

#[test]
fn frames_come_off() {
    let text = "2025-03-04T10:00:09.1234567Z > │ \x1b[31m**Error: “it”\u{a0}broke**\x1b[0m^M\r\n** server can't find x";
    assert_eq!(lines(text), ["Error: \"it\" broke", "** server can't find x"]);
    assert_eq!(lines("deploy\tRun az\t2025-03-04T10:00:09.1234567Z + exit 5"), ["+ exit 5"]);
}

#[test]
fn a_flattened_trace_is_split_again() {
    assert_eq!(
        lines("[stdout] + timeout 5 nc x.io 443 + exit 51 [stderr]")[1..3],
        ["+ timeout 5 nc x.io 443 ", "+ exit 51 "]
    );
}

#[test]
fn wrapped_lines_are_joined_and_keep_their_numbers() {
    let words = "Failed to pull the image, as the registry said: no such\nhost was found";
    assert_eq!(lines(words), [words.replace('\n', " ")]);
    let whole =
        "command terminated with exit status=41 and then some more words follow it to fill a third line up";
    let cut = format!("{}\n{}\n{}", &whole[..37], &whole[37..74], &whole[74..]);
    let unwrapped = Unwrapped::new(cut.as_bytes(), 10);
    assert_eq!(unwrapped.text.trim_end(), whole);
    assert_eq!([0, 36, 37, 80].map(|offset| unwrapped.line_at(offset)), [10, 10, 11, 12]);
}

#[test]
fn a_wrap_from_before_the_escaping_is_joined() {
    let text = r"Failed in downloading. Error: The remote name could not \\r\\nbe resolved\r\nAt line:1\r\n> \r\nnext";
    assert_eq!(
        lines(text),
        ["Failed in downloading. Error: The remote name could not be resolved", "At line:1", "> ", "next"]
    );
    let error = "Get-File : The remote name could not be resolved";
    assert_eq!(lines(&error.replace("be ", r"be \n")), [error]);
    assert_eq!(lines(&error.replace(" :", "").replace("be ", r"be \n")).len(), 2);
}

#[test]
fn a_space_left_on_a_full_line_marks_a_wrap() {
    let folded = "Mar  4 10:00:09 aks-1 kubelet[2]: E0304   \n21 main.go:7] The server cannot find \nexample.com: NXDOMAIN";
    assert_eq!(
        lines(folded),
        [
            "Mar  4 10:00:09 aks-1 kubelet[2]: E0304 21 main.go:7] The server cannot find example.com: NXDOMAIN"
        ]
    );
}

#[test]
fn log_lines_stay_apart() {
    let journal =
        "Mar  4 10:00:09 aks-1 kubelet[2]: first of two\nMar  4 10:00:09 aks-1 kubelet[2]: other of two";
    assert_eq!(lines(journal).len(), 2);
}

#[test]
fn bytes_that_are_not_utf_8_part_words() {
    assert_eq!(Unwrapped::new(b"exit\xa0status=50", 1).text, "exit status=50\n");
}

#[test]
fn lines_that_fill_the_row_by_chance_keep_their_spaces() {
    let text = "the term is not the name of a cmdlet, function,\nscript file, or program. Check that the path is\ncorrect.";
    assert_eq!(lines(text), [text.replace('\n', " ")]);
}
