#!/usr/bin/env python3
"""Writes one composed story in each export form, beside this file.

The journalctl-* files are printed by the real journalctl, from a journal that systemd-journal-remote makes.
"""

import csv
import io
import json
import os
import quopri
import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

HERE = Path(__file__).parent
HOST = "aks-web-40318876-vmss000002"
BOOT = datetime(2025, 3, 4, 10, 0, tzinfo=UTC)
OUTPUTS = """short short-iso short-iso-precise short-precise short-full short-unix short-monotonic short-delta
with-unit verbose export json json-pretty json-sse json-seq""".split()
# Seconds since boot, program, process id and message.
STORY = [
    (1, "kernel", "", "Linux version 5.15.0-1079-azure"),
    (30, "containerd", "800", 'time="2025-03-04T10:00:30Z" level=info msg="containerd successfully booted in 0.06s"'),
    (40, "kubelet", "900", 'I0304 10:00:40.000000     900 kubelet_node_status.go:497] "Fast updating node status as it just became ready"'),
    (7200, "kubelet", "950", 'E0304 12:00:00.000000     950 run.go:72] "command failed" err="failed to parse kubelet flag: unknown flag: --old"'),
    (7201, "systemd", "1", "kubelet.service: Main process exited, code=exited, status=1/FAILURE"),
    (7202, "systemd", "1", "kubelet.service: Failed with result 'exit-code'."),
]


def journal_entry(seconds: int, program: str, pid: str, message: str) -> str:
    fields = {
        "__REALTIME_TIMESTAMP": (int(BOOT.timestamp()) + seconds) * 10**6,
        "__MONOTONIC_TIMESTAMP": seconds * 10**6,
        "_BOOT_ID": "b1" * 16,
        "_HOSTNAME": HOST,
        "SYSLOG_IDENTIFIER": program,
        "_PID": pid,
        "_SYSTEMD_UNIT": {"kernel": "", "systemd": "init.scope"}.get(program, f"{program}.service"),
        "MESSAGE": message,
    }
    return "".join(f"{name}={value}\n" for name, value in fields.items() if value) + "\n"


def write_journals() -> None:
    with tempfile.TemporaryDirectory() as folder:
        journal = f"{folder}/story.journal"
        entries = "".join(journal_entry(*entry) for entry in STORY).encode()
        subprocess.run(["/lib/systemd/systemd-journal-remote", "-o", journal, "-"], input=entries, check=True)
        for output in OUTPUTS:
            command = ["journalctl", "--file", journal, "-o", output]
            text = subprocess.check_output(command, env=os.environ | {"TZ": "Europe/Berlin"})
            (HERE / f"journalctl-{output}.txt").write_bytes(text)


def write_tables() -> None:
    names = ["Computer", "ProcessID", "ProcessName", "SyslogMessage", "TableName", "TimeGenerated"]
    rows = [
        [HOST, pid, program, message, "PrimaryResult", f"{BOOT + timedelta(seconds=seconds):%FT%TZ}"]
        for seconds, program, pid, message in reversed(STORY)
    ]
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([names, *rows])
    widths = [max(map(len, column)) for column in zip(names, *rows)]
    aligned = [names, ["-" * width for width in widths], *rows]
    answer = {"tables": [{"name": "PrimaryResult", "columns": [{"name": name} for name in names], "rows": rows}]}
    body = quopri.encodestring(table.getvalue().encode()).decode()
    for name, text in {
        "portal.csv": table.getvalue(),
        "az.json": json.dumps([dict(zip(names, row)) for row in rows], indent=2) + "\n",
        "az.tsv": "".join("\t".join(row) + "\n" for row in rows),
        "az-table.txt": "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in aligned),
        "api.json": json.dumps(answer) + "\n",
        "mail.eml": f"MIME-Version: 1.0\nContent-Transfer-Encoding: quoted-printable\n\n{body}",
    }.items():
        (HERE / name).write_text(text)


write_journals()
write_tables()
