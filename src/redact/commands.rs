//! Secrets that are known by the command that carries them.

use super::syntax::{self, REACH, byte, byte_before, contains, has, skip, skip_back, skip_gap, slice};
use super::{Span, keys, shapes, values};

/// Commands that read a password from the `echo` before them in a pipeline.
const PASSWORD_READERS: [&str; 6] =
    ["realm join", "adcli join", "kinit", "chpasswd", "--password-stdin", "--stdin-password"];

/// Short options that take a password, and the words of the commands in which they do.
#[rustfmt::skip]
const PASSWORD_OPTIONS: [(u8, &[&str]); 5] = [
    (b'p', &["login", "sshpass", "mongo", "mongosh", "mongodump", "mongorestore", "cqlsh", "certutil", "useradd"]),
    (b'P', &["sqlcmd", "bcp", "zip", "unzip", "mosquitto_pub", "mosquitto_sub"]),
    (b'a', &["redis-cli", "valkey-cli", "http"]),
    (b'w', &["ldapsearch", "ldapadd", "ldapmodify", "ldapwhoami"]),
    (b's', &["omsadmin", "onboard_agent"]),
];

/// These take a password only if it is attached to `-p`.
const MYSQL: [&str; 4] = ["mysql", "mysqladmin", "mysqldump", "mariadb"];

/// The short options of curl that take no value.
const CURL_SWITCHES: &[u8] = b"46GIJLNORSfgijklnqsv";

/// The secret that the command or flag `word` carries, if any.
pub(super) fn secret_after(text: &[u8], word: &Span) -> Option<Span> {
    let secret = match slice(text, word.clone()) {
        b"echo" => echoed(text, word)?,
        b"ConvertTo-SecureString" => {
            let at = word.end + if has(text, word.end, " -String ") { " -String".len() } else { 0 };
            keys::flag_value(text, at)?
        }
        b"-u" | b"-U" | b"--user" | b"--proxy-user" | b"--creds" => after_user(text, word.end)?,
        b"-b" if follows(text, word.start, &["curl"]) => {
            keys::flag_value(text, word.end).filter(|it| slice(text, it.clone()).contains(&b'='))?
        }
        // OpenSSL's `-passin pass:value`.
        b"pass"
            if has(text, word.end, ":")
                && !has(text, word.end, ": ")
                && byte_before(text, word.start) == b' ' =>
        {
            syntax::value(text, word.end + 1)
        }
        b"BY" | b"by" if syntax::has_before(text, word.start, "identified ") => {
            keys::flag_value(text, word.end).filter(|it| it.start > word.end + 1)?
        }
        b"login" if syntax::has_before(text, word.start, "vault ") => last_argument(text, word)?,
        b"--from-literal" if follows(text, word.start, &["secret"]) => literal(text, word.end + 1)?,
        b"Password" | b"password" if has(text, word.end, " for ") => {
            prompted(text, word.end + " for ".len())?
        }
        b"add-mask" if has(text, word.end, "::") => syntax::value(text, word.end + 2),
        b"htpasswd" | b"chpasswd" | b"net" | b"rabbitmqctl" | b"--password-stdin" => {
            last_argument(text, word)?
        }
        [b'-', b'p', ..] if byte(text, word.start + 2) != b' ' && follows(text, word.start, &MYSQL) => {
            syntax::value(text, word.start + 2)
        }
        [b'-', option, attached @ ..] if takes_password(text, word.start, *option) => {
            match byte(text, word.start + 2) {
                b' ' | b'\n' => keys::flag_value(text, word.end)?,
                b'=' => syntax::value(text, word.end + 1),
                _ if syntax::is_word(attached) => return None,
                _ => syntax::value(text, word.start + 2),
            }
        }
        // curl takes its short options run together, and with their value attached.
        [b'-', options @ ..] => {
            let switches = options.iter().take_while(|option| CURL_SWITCHES.contains(option)).count();
            let names_user = options.get(switches).is_some_and(|option| option.eq_ignore_ascii_case(&b'u'));
            if !names_user || !follows(text, word.start, &["curl"]) {
                return None;
            }
            let end = word.start + switches + 2;
            if end == word.end { after_user(text, end)? } else { password_at(text, end)? }
        }
        _ => return None,
    };
    (!values::is_placeholder(slice(text, secret.clone()))).then_some(secret)
}

/// The value in `KEY=VALUE`, which may be quoted in whole or in part.
fn literal(text: &[u8], start: usize) -> Option<Span> {
    let key = syntax::after_quote(text, start).unwrap_or(start);
    let equals = skip(syntax::within_reach(text, key), key, |b| syntax::is_name(b) || b == b'.');
    let end = || syntax::value(text, start).end;
    (byte(text, equals) == b'=')
        .then(|| if key > start { equals + 1..end() } else { syntax::value(text, equals + 1) })
}

/// What was typed after the prompt `Password for USER: `.
fn prompted(text: &[u8], user: usize) -> Option<Span> {
    let user_end = skip(syntax::within_reach(text, user), user, |b| !b" \n".contains(&b));
    let typed = (byte_before(text, user_end) == b':').then(|| syntax::value(text, user_end + 1))?;
    (byte(text, user_end) == b' ' && values::looks_made_up(slice(text, typed.clone()))).then_some(typed)
}

fn takes_password(text: &[u8], at: usize, option: u8) -> bool {
    PASSWORD_OPTIONS.iter().any(|(known, commands)| *known == option && follows(text, at, commands))
}

/// The last argument of `program` that looks like a password, where only its position would tell.
fn last_argument(text: &[u8], program: &Span) -> Option<Span> {
    let end = skip(syntax::within_reach(text, program.end), program.end, |b| !b"\n|;".contains(&b));
    let command = slice(text, program.end..end);
    let is_password = |word: &Span| {
        !slice(command, word.clone()).contains(&b'\\') && values::looks_made_up(slice(command, word.clone()))
    };
    let takes_one = slice(text, program.clone()) != b"net" || has(command, 0, " use");
    let word = syntax::runs(command, |b| b != b' ' && !syntax::is_quote(b))
        .filter(|it| takes_one && is_password(it))
        .last()?;
    Some(program.end + word.start..program.end + word.end)
}

/// Whether the flag at `at` belongs to a command with one of `words` in it, such as `login`.
fn follows(text: &[u8], at: usize, words: &[&str]) -> bool {
    let mut start = skip_back(text, at, |b| !b"\n|;".contains(&b));
    // The command may be wrapped.
    while byte_before(text, start) == b'\n'
        && start > 0
        && at - start < REACH
        && !syntax::starts_record(text, start)
    {
        start = skip_back(text, start - 1, |b| !b"\n|;".contains(&b));
    }
    let command = slice(text, start..at);
    command.split(|b| b" \n".contains(b)).any(|word| {
        let word = word.strip_suffix(b".exe").unwrap_or(word);
        let program = word.rsplit(|b| !syntax::is_name(*b)).next().unwrap_or(word);
        words.iter().any(|known| program == known.as_bytes())
    })
}

/// The password of curl's `-u user:password`.
fn after_user(text: &[u8], flag_end: usize) -> Option<Span> {
    let start = if byte(text, flag_end) == b'=' { flag_end + 1 } else { skip_gap(text, flag_end) };
    password_at(text, start).filter(|_| start > flag_end)
}

fn password_at(text: &[u8], start: usize) -> Option<Span> {
    let user = syntax::after_quote(text, start).unwrap_or(start);
    let colon = skip(syntax::within_reach(text, user), user, |b| syntax::is_name(b) || b".@\\".contains(&b));
    let is_user = slice(text, user..colon).iter().any(u8::is_ascii_alphabetic);
    // Samba parts the two with `%`.
    (is_user && b":%".contains(&byte(text, colon))).then(|| colon + 1..syntax::value(text, start).end)
}

/// What `echo` prints, if that is base64 or a password for a command near by.
fn echoed(text: &[u8], echo: &Span) -> Option<Span> {
    let options_end =
        echo.end + if has(text, echo.end, " -n ") || has(text, echo.end, " -e ") { 3 } else { 0 };
    let start = skip_gap(text, options_end);
    if start == options_end {
        return None;
    }
    let span = syntax::value(syntax::within_reach(text, start), start);
    let argument = slice(text, span.clone());
    let digits = slice(argument, 0..skip(argument, 0, shapes::is_base64));
    let is_base64 = argument.len() >= 8 && skip(argument, digits.len(), |b| b == b'=') == argument.len();
    if is_base64
        && !syntax::is_word(argument)
        && (shapes::decodes_to_text(digits) || shapes::is_random(digits))
    {
        return Some(span);
    }
    // The shell traces the commands of a pipeline in any order.
    let from = (0..2).fold(echo.start, |at, _| skip_back(text, at, |b| b != b'\n').saturating_sub(1));
    let to = (0..3).fold(span.end, |at, _| syntax::line_end(syntax::within_reach(text, at), at) + 1);
    let neighbours =
        [slice(text, skip_back(text, from, |b| b != b'\n')..echo.start), slice(text, span.end..to)];
    if !neighbours.iter().any(|lines| PASSWORD_READERS.iter().any(|reader| contains(lines, reader))) {
        return None;
    }
    // Unquoted, a password with spaces is several arguments.
    let is_quoted = span.start > start;
    let command_end = skip_back(
        text,
        skip(syntax::within_reach(text, span.end), span.end, |b| !b"\n|".contains(&b)),
        |b| b == b' ',
    );
    let is_one_line = !contains(slice(text, span.end..command_end), "realm") && !has(text, span.end, "\\");
    Some(if is_quoted || !is_one_line { span } else { span.start..command_end.max(span.end) })
}
