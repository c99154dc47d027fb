"""Finds the commands in rule files, and cuts them into the calls of single programs."""

import re
import shlex
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Keys whose whole value is a command.
COMMAND_KEYS = {"next_check", "command"}
# Keys that hold what logs say, and no advice.
LOG_KEYS = {"patterns", "unless", "matches", "rejects", "wording", "words"}
SHELL_WORDS = {"sudo", "time", "do", "then", "else", "while", "until", "if", "!"}


@dataclass(frozen=True)
class Suggestion:
    where: str
    text: str
    # A sentence may name a command without its arguments, or quote something that is no command.
    in_prose: bool


def in_file(path: Path) -> Iterator[Suggestion]:
    tables = tomllib.loads(path.read_text())
    for entry in (entry for table in tables.values() if isinstance(table, list) for entry in table):
        where = f"{path}: {entry.get('id', 'an entry')}"
        for key, value in entry.items():
            for text in value if isinstance(value, list) else [value]:
                if key in COMMAND_KEYS:
                    yield Suggestion(where, text, in_prose=False)
                elif isinstance(text, str) and key not in LOG_KEYS:
                    yield from (Suggestion(where, it, in_prose=True) for it in in_sentence(text))


def in_sentence(text: str) -> list[str]:
    """What stands between backticks, and the `az` commands that stand bare."""
    bare = re.findall(r"\baz (?:aks|vm|vmss) [a-z-]+(?: --[\w-]+)*", re.sub(r"`[^`]+`", "", text))
    return re.findall(r"`([^`]+)`", text) + bare


def filled(text: str) -> str:
    """The text with a value in place of each `{fact}`, `{fact|fallback}` and `<VALUE>`."""
    text = re.sub(r"(?<!\{)\{([a-z_]+)(?:\|([^}]*))?\}", lambda it: it[2] or it[1].upper(), text)
    return re.sub(r"<([A-Z_=]+)>", r"\1", text).replace("{{", "{")


def is_powershell(text: str) -> bool:
    return re.search(r"^[(\[$&]|\b(?:Get|Test|Select|Resolve|Restart|Invoke)-[A-Z]|\.exe\b|[A-Z]:\\", text) is not None


def calls(text: str) -> Iterator[list[str]]:
    """Each program with its arguments, without redirections and without what only wraps it."""
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    words: list[str] = []
    tokens = iter([*lexer, ";"])
    for token in tokens:
        if re.fullmatch(r"[<>]+&?", token):
            next(tokens)
            words = words[:-1] if words[-1:] == ["2"] else words
        elif re.fullmatch(r"[;|&()]+", token):
            yield from filter(None, [unwrapped(words)])
            words = []
        else:
            words.append(token)


def unwrapped(words: list[str]) -> list[str]:
    while words and (words[0] in SHELL_WORDS or re.match(r"\w+=", words[0])):
        words = words[1:]
    if words[:1] == ["timeout"]:
        return words[2:]
    return [] if words[:1] in (["for"], ["done"], ["fi"]) else words
