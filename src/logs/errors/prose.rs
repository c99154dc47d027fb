//! People's sentences in a pasted thread or mail.
//!
//! Machines write whole sentences too, so grammar proves nothing. A line is prose only if it has a word that
//! people use and programs do not, ahead of anything that a program would write.

use std::ops::Range;

use super::{azure_code, head, is_alarming, levels};
use crate::logs::Header;

/// In lower case, with `'` for any apostrophe.
const PERSONAL: &str = "i|i'm|i've|i'd|i'll|my|me|our|ours|we|we're|we've|we'll|we'd|thanks|thx\
    |thank you|regards|cheers|fyi|btw|imo|afaik|anyone|anybody|someone|any idea|any ideas|any update|any help\
    |can you|could you|have you|did you try|do you|would you|let us know|let's|same issue|same problem|same here\
    |same error|this issue|the issue|looks like|sounds like|seems like|seems to|turns out|turned out|maybe\
    |guess|hopefully|unfortunately|yesterday|last night|last week|this morning|customer|colleague|folks|guys\
    |wrote";

/// Programs use some of these too, so they count only in a sentence of nothing but plain words.
const CASUAL: &str = "sometimes|randomly|occasionally|intermittently|suddenly|anymore|apparently|probably|perhaps\
    |presumably|obviously|basically|actually|really|also|though|happens|happened|happening|noticed|says|said\
    |suspect|workaround|team|weekend|today|tomorrow|earlier|days|weeks|expected behavior|expected behaviour\
    |actual behavior|describe the bug|to reproduce|upgrading|rebooting|reimaging|did not help|ruled out|not sure";

/// Azure and a few tools speak in the first person.
const CORPORATE: &str = "we are unable|we were unable|we do not have|we don't have sufficient|we recommend\
    |we could not|we couldn't|we cannot|we encountered|we have detected|we are sorry|we're sorry|we apologize\
    |we are currently|we are experiencing|we will retry|our services|our documentation|customer managed\
    |do you want|it seems like the|it looks like you|resolve the issue|resolve this issue|fix the issue\
    |fix this issue|if the issue|if this issue|maybe run|someone is doing|someone could be";

/// Whether `line` is a person's own sentence. It may still quote a program: see [`embedded_output`].
pub(crate) fn is_prose(line: &str) -> bool {
    let text = head(line.trim_start_matches(['>', ' ', '\t']), 1000);
    if ["Subject: ", "From: ", "Sent: ", "Cc: "].iter().any(|field| text.starts_with(field)) {
        return text.starts_with("Subject: ") && !text.contains('=') || text.contains('@');
    }
    if text.starts_with(['+', '{', '"', '$', '[', '(']) || Header::parse(text.as_bytes()).is_present() {
        return false;
    }
    // What follows a colon or a quote may be a program's, so only the words before it are the speaker's.
    let own = text.split(['`', '"', '“', '=', '{']).next().unwrap_or(text);
    let own = own.split(": ").next().unwrap_or(own);
    if levels::level(own).is_some() || azure_code(own).is_some() {
        return false;
    }
    let words: Vec<String> = own
        .split_whitespace()
        .map(|word| word.trim_matches([',', '.', '!', '?', ':', ';', '*']).replace('’', "'").to_lowercase())
        .collect();
    let sentence = format!(" {} ", words.join(" "));
    let has = |phrases: &str| phrases.split('|').any(|phrase| sentence.contains(&format!(" {phrase} ")));
    let is_plain = own.chars().all(|c| c.is_alphabetic() || " ,.?!*#-'’".contains(c));
    let is_casual =
        is_plain && own.starts_with(|c: char| !c.is_lowercase()) && (has(CASUAL) || own.ends_with('?'));
    match words.first().map_or("", String::as_str) {
        "hi" | "hello" | "hey" | "dear" => true,
        "failed" | "error" | "unable" => false,
        _ => (has(PERSONAL) || is_casual) && !has(CORPORATE),
    }
}

/// The error that the sentence `line` quotes, in backticks, in quotes or after a colon.
pub(crate) fn embedded_output(line: &str) -> Option<Range<usize>> {
    let between = |open: char, close: char| {
        let start = line.find(open)? + open.len_utf8();
        Some(start..start + line[start..].rfind(close)?)
    };
    let after_colon = line.find(": ").map(|colon| colon + 2..line.len());
    let after_colon = after_colon.filter(|_| !line.to_ascii_lowercase().contains("expected behavio"));
    let parts = [between('`', '`'), between('“', '”'), between('"', '"'), after_colon];
    let is_output = |part: &str| !is_prose(part) && is_alarming(part.as_bytes());
    parts.into_iter().flatten().filter(|part| is_output(&line[part.clone()])).min_by_key(|part| part.start)
}
