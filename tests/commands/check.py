"""Lists each suggested command that its program would not take. `.ci/commands` runs it."""

import socket
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import azure_cli
import help_texts
import suggestions
from suggestions import Suggestion

# Programs of a node whose help is not at hand, or lists no options. Only the shell's syntax is checked for them.
UNCHECKED = set(
    "aks-engine aks-triage apt apt-cache apt-get apt-mark awk cd chronyc cloud-init clusterctl command "
    "containerd crictl ctr dnf docker dpkg echo etcd etcdctl find ibstat iostat iptables-legacy-save "
    "iptables-nft-save iptables-save jq kubelet ldconfig lsmod lspci modinfo modprobe mokutil mount nc netplan "
    "networkctl nslookup nvidia-smi oras resolvectl runc sshd systemd-sysext tdnf timedatectl ufw waagent "
    "xargs".split()
)
CHECKED = {"az", "kubectl", "openssl", *help_texts.HELP}

# One of each kind of mistake. If one passes, the check itself is broken.
WRONG = [
    "az vmss boot-diagnostics get-boot-log",
    "az aks show -g GROUP",
    "az aks show -g GROUP -n NAME --no-such-option",
    "az aks show -g GROUP -n NAME -o no-such-format",
    "kubectl reimage NODE",
    "kubectl -n NAME rollout undone NAME",
    "kubectl drain NODE --delete-everything",
    "sudo systemctl reboot-unit kubelet",
    "df -h; journalctl --no-pagers | tail",
    "openssl x509 -no-dates",
    "grep 'open /var/log/syslog",
    "journalclt -u kubelet",
]


def problems(suggestion: Suggestion, counts: Counter[str]) -> Iterator[str]:
    text = suggestions.filled(suggestion.text)
    if suggestion.in_prose and text.split()[0] not in {"sudo", *CHECKED, *UNCHECKED}:
        return
    if suggestions.is_powershell(text):
        counts["in PowerShell, not checked"] += 1
        return
    syntax = subprocess.run(["sh", "-n"], input=text, capture_output=True, text=True)
    if syntax.returncode != 0:
        yield syntax.stderr.strip()
        return
    for program, *words in suggestions.calls(text):
        if program in UNCHECKED or (program == "az" and azure_cli.is_in_extension(words)):
            counts["checked for syntax only"] += 1
            continue
        counts[f"of {program}" if program in ("az", "kubectl") else "of a node's programs"] += 1
        if problem := call_problem(program, words, suggestion.in_prose):
            yield problem


def call_problem(program: str, words: list[str], in_prose: bool) -> str | None:
    match program:
        case "az":
            return azure_cli.problem(words, in_prose)
        case "kubectl":
            return help_texts.kubectl_problem(words)
        case "openssl":
            return help_texts.openssl_problem(words)
        case _ if program in help_texts.HELP:
            return help_texts.problem(program, words)
        case _:
            return f"{program} is no known program; if it exists, add it to HELP or UNCHECKED in tests/commands"


def main(paths: list[Path]) -> str | None:
    if any(name.startswith(("eth", "en", "wl")) for _, name in socket.if_nameindex()):
        return "Run this through .ci/commands, which cuts it off from the network."
    for text in WRONG:
        if not list(problems(Suggestion("", text, in_prose=False), Counter())):
            return f"The check is broken: it accepts {text}"
    files = [file for path in paths for file in (sorted(path.rglob("*.toml")) if path.is_dir() else [path])]
    counts: Counter[str] = Counter()
    wrong = 0
    for suggestion in (it for file in files for it in suggestions.in_file(file)):
        for problem in problems(suggestion, counts):
            wrong += 1
            print(f"{suggestion.where}: {suggestion.text}\n    {problem}")
    print("Calls:", "; ".join(f"{count} {kind}" for kind, count in sorted(counts.items())))
    return f"{wrong} wrong" if wrong else None


if __name__ == "__main__":
    sys.exit(main([Path(argument) for argument in sys.argv[1:]]))
