"""Checks a call against its program's help. A program is given nothing but the request for that help."""

import re
import subprocess
from functools import cache

# How to ask each program for all of its options.
HELP = {
    **dict.fromkeys(
        "cat chmod conntrack cut date df dmesg du file findmnt free fuser getent grep head hostname iptables journalctl "
        "last ls lsblk lscpu lslocks nft pgrep sed sort ss stat swapon sysctl systemctl tail tar uname uniq uptime wc".split(),
        "--help",
    ),
    "curl": "--help all",
    "dig": "-h",
    "ip": "-help",
    "ps": "--help all",
}
# Their first word that is no option is a verb, which the help must list.
WITH_VERBS = {"systemctl", "ip", "getent"}


@cache
def output(*command: str) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    return done.stdout + done.stderr


def lists(text: str, word: str) -> bool:
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text) is not None


def unknown_option(words: list[str], text: str) -> str | None:
    for word in words[: words.index("--") if "--" in words else None]:
        option = word.split("=")[0]
        if not re.match(r"--?[A-Za-z]", option) or lists(text, option):
            continue
        # Short options come in clusters, and the last may have a number or a sign attached.
        letters = re.fullmatch(r"-([A-Za-z]+)[^A-Za-z]*", option)
        if not letters or not all(re.search(rf"(?<![\w-])-{it}(?![\w-])", text) for it in letters[1]):
            return f"its help has no option {option}"
    return None


def problem(program: str, words: list[str]) -> str | None:
    text = output(program, *HELP[program].split())
    verb = next((word for word in words if not word.startswith("-")), None)
    # ip takes any start of a verb, and its help has one spelling.
    known = verb is None or (verb.removesuffix("our") in text if program == "ip" else lists(text, verb))
    if program in WITH_VERBS and not known:
        return f"its help has no command {verb}"
    return unknown_option(words, text)


def openssl_problem(words: list[str]) -> str | None:
    if not words or not lists(output("openssl", "help"), words[0]):
        return "openssl has no such command"
    text = output("openssl", words[0], "-help")
    return next((f"its help has no option {it}" for it in words if it.startswith("-") and not lists(text, it)), None)


def aliases(path: list[str]) -> list[str]:
    listed = re.search(r"^Aliases:\n(.*)", output("kubectl", *path, "--help"), re.M)
    return listed[1].replace(",", " ").split() if listed else []


def kubectl_problem(words: list[str]) -> str | None:
    path: list[str] = []
    options = output("kubectl", "options")
    takes_value = False
    for word in words:
        text = output("kubectl", *path, "--help")
        commands = re.findall(r"^  ([a-z][\w-]*)  +\S", text.split("\nUsage:")[0].partition("Commands")[2], re.M)
        if word.startswith("-") or takes_value:
            # Listed, because the help does not tell these from options such as --dry-run, whose value needs "=".
            takes_value = word in ("-n", "--namespace", "--context", "-f", "--filename")
        elif word in commands:
            path.append(word)
        elif meant := next((it for it in commands if word in aliases([*path, it])), None):
            path.append(meant)
        elif commands:
            return f"kubectl has no command {' '.join([*path, word])}"
        else:
            break
    return unknown_option(words, output("kubectl", *path, "--help").partition("Options:")[2] + options)
