//! Text spelled out as numbers, which no other scanner can read: the journal's JSON does it to a message with a
//! control character, and Go to any `[]byte`.

use super::Span;
use super::syntax::{skip, slice};

const SHORTEST: usize = 8;

pub(super) fn find(text: &[u8], found: &mut Vec<Span>) {
    for start in memchr::memchr2_iter(b'[', b'{', text).map(|bracket| bracket + 1) {
        let list = start..skip(text, start, |b| b.is_ascii_hexdigit() || b"x, \n".contains(&b));
        if list.len() >= 3 * SHORTEST && spells_text(slice(text, list.clone())) {
            found.push(list);
        }
    }
}

fn spells_text(list: &[u8]) -> bool {
    let numbers =
        str::from_utf8(list).unwrap_or_default().split([',', ' ', '\n']).filter(|it| !it.is_empty());
    let byte =
        |number: &str| number.strip_prefix("0x").map_or(number.parse(), |hex| u8::from_str_radix(hex, 16));
    let bytes: Vec<u8> = numbers.map_while(|number| byte(number).ok()).collect();
    let printable = bytes.iter().filter(|byte| (b' '..=b'~').contains(byte)).count();
    // A list of CPUs or ports is in order.
    printable >= SHORTEST && printable * 2 > bytes.len() && !bytes.is_sorted()
}
