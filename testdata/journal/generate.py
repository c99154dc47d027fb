#!/usr/bin/env python3
"""Regenerates the journals here, and what journalctl prints for them. Needs systemd-journal-remote 252 or later."""

import ctypes
import gzip
import lzma
import os
import struct
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).parent
START = 1_741_082_400  # 2025-03-04 10:00:00 UTC
NODE = "aks-pool1-12345678-vmss000000"


def entry(boot: int, booted: float, uptime: float, **fields: str) -> bytes:
    """One entry in the journal export format, `uptime` seconds into a boot."""
    realtime, monotonic = round((START + booted + uptime) * 1e6), round(uptime * 1e6)
    text = f"__REALTIME_TIMESTAMP={realtime}\n__MONOTONIC_TIMESTAMP={monotonic}\n_BOOT_ID={f'b{boot}' * 16}\n".encode()
    for name, value in fields.items():
        data = value.encode()
        text += name.encode() + (b"\n" + struct.pack("<Q", len(data)) if "\n" in value else b"=") + data + b"\n"
    return text + b"\n"


def variety() -> bytes:
    """Every way of naming a sender; long, repeated and multi-line messages; two boots."""
    long = "a long message that is stored compressed, " * 20 + "and ends here"
    app = {"_HOSTNAME": "node-a", "SYSLOG_IDENTIFIER": "app", "_COMM": "python3", "_PID": "40", "SYSLOG_PID": "4"}
    entries = [
        {"_HOSTNAME": "node-a", "_TRANSPORT": "kernel", "SYSLOG_IDENTIFIER": "kernel", "MESSAGE": "Linux version 5"},
        {**app, "MESSAGE": "said twice"},
        {**app, "MESSAGE": long},
        {**app, "MESSAGE": "first line\nsecond line"},
        {**app, "MESSAGE": "naïve ✓", "DETAIL": "a long field that no line needs, " * 20},
        {**app, "MESSAGE": "sent earlier", "_SOURCE_REALTIME_TIMESTAMP": f"{START + 1}000042"},
        {"_HOSTNAME": "node-a", "_COMM": "bash", "SYSLOG_PID": "7", "MESSAGE": "no identifier"},
        {"_HOSTNAME": "node-b", "MESSAGE": "no sender"},
        *({**app, "MESSAGE": f"step {number % 7}"} for number in range(20)),
        {**app, "MESSAGE": "said twice"},
        {**app, "MESSAGE": long},
    ]
    return b"".join(entry(1 + n // 25, n // 25 * 600, 1.123456 + n % 25, **fields) for n, fields in enumerate(entries))


def crash_loop() -> bytes:
    """A node that is Ready in its first boot, and whose kubelet rejects a flag in the second."""
    entries = []

    def log(boot: int, uptime: float, sender: str, pid: int, message: str) -> None:
        origin = {"_TRANSPORT": "kernel"} if sender == "kernel" else {"_PID": str(pid), "_COMM": sender}
        fields = {"_HOSTNAME": NODE, "SYSLOG_IDENTIFIER": sender, **origin, "MESSAGE": message}
        entries.append(entry(boot, (boot - 1) * 3600, uptime, **fields))

    def kubelet(boot: int, uptime: int, pid: int, level: str, message: str) -> None:
        header = f"{level}0304 {9 + boot}:{uptime // 60:02}:{uptime % 60:02}.500000 {pid:7}"
        log(boot, uptime + 0.5, "kubelet", pid, f"{header} {message}")

    for boot in (1, 2):
        log(boot, 1, "kernel", 0, "Linux version 5.15.0-1079-azure (buildd@builder) #88-Ubuntu SMP")
        log(boot, 8, "systemd", 1, "Started containerd container runtime.")
        log(boot, 9, "systemd", 1, "Started Kubelet.")
        if boot == 1:
            kubelet(1, 10, 2100, "I", 'server.go:487] "Kubelet version" kubeletVersion="v1.29.4"')
            kubelet(1, 12, 2100, "I", f'kubelet_node_status.go:76] "Successfully registered node" node="{NODE}"')
            kubelet(1, 20, 2100, "I", 'kubelet_node_status.go:497] "Fast updating node status as it just became ready"')
            log(1, 3570, "systemd", 1, "Stopped Kubelet.")
            log(1, 3575, "systemd", 1, "Reached target System Reboot.")
    for restart in range(1, 31):
        uptime = restart * 10
        if restart > 1:
            log(2, uptime, "systemd", 1, "Started Kubelet.")
        error = '"command failed" err="failed to parse kubelet flag: unknown flag: --network-plugin"'
        kubelet(2, uptime, 900 + restart, "E", f"run.go:74] {error}")
        log(2, uptime + 0.6, "systemd", 1, "kubelet.service: Main process exited, code=exited, status=1/FAILURE")
        log(2, uptime + 0.7, "systemd", 1, "kubelet.service: Failed with result 'exit-code'.")
        log(2, uptime + 9, "systemd", 1, f"kubelet.service: Scheduled restart job, restart counter is at {restart}.")
    return b"".join(entries)


def journal(export: bytes, *, compact: bool, compress: bool = True) -> bytes:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "new.journal")
        command = ["/lib/systemd/systemd-journal-remote", f"--compress={compress}", "-o", str(path), "-"]
        subprocess.run(command, input=export, env={**os.environ, "SYSTEMD_JOURNAL_COMPACT": str(compact)}, check=True)
        return path.read_bytes()


def lz4(data: bytes) -> bytes:
    block = ctypes.create_string_buffer(len(data))
    length = ctypes.CDLL("liblz4.so.1").LZ4_compress_default(data, block, len(data), len(data))
    return struct.pack("<Q", len(data)) + block.raw[:length]


def xz(data: bytes) -> bytes:
    return lzma.compress(data, check=lzma.CHECK_NONE, filters=[{"id": lzma.FILTER_LZMA2, "dict_size": 1 << 20}])


def recompressed(plain: bytes, flag: int, compress: Callable[[bytes], bytes]) -> bytes:
    """Packs the long fields of a regular journal in place: systemd 252 reads lz4 and xz, but writes only zstd."""
    file = bytearray(plain)
    file[12] |= flag
    (offset,), (tail,) = struct.unpack_from("<Q", file, 88), struct.unpack_from("<Q", file, 136)
    while offset <= tail:
        kind, size = struct.unpack_from("<B7xQ", file, offset)
        end = offset + (size + 7) // 8 * 8
        if kind == 1 and size > 512:
            packed = compress(bytes(file[offset + 64 : offset + size]))
            struct.pack_into("<BB6xQ", file, offset, kind, flag, 64 + len(packed))
            file[offset + 64 : end] = packed.ljust(end - offset - 64, b"\0")
            gap = offset + (64 + len(packed) + 7) // 8 * 8
            struct.pack_into("<B7xQ", file, gap, 6, end - gap)  # An empty entry array fills the space saved.
        offset = end
    return bytes(file)


def save(name: str, journals: dict[str, bytes]) -> None:
    """Writes journals that hold the same entries, and journalctl's one reading of them."""
    readings = set()
    for file_name, data in journals.items():
        (HERE / f"{file_name}.journal.gz").write_bytes(gzip.compress(data, mtime=0))
        with tempfile.NamedTemporaryFile(suffix=".journal") as file:
            Path(file.name).write_bytes(data)
            command = ["journalctl", "--all", "--utc", "--output=short-iso-precise", "--file", file.name]
            readings.add(subprocess.check_output(command, env={**os.environ, "LC_ALL": "C.UTF-8"}))
    (reading,) = readings
    (HERE / f"{name}.txt.gz").write_bytes(gzip.compress(reading, mtime=0))


if __name__ == "__main__":
    uncompressed = journal(variety(), compact=False, compress=False)
    variants = {
        "compact-zstd": journal(variety(), compact=True),
        "regular-lz4": recompressed(uncompressed, 2, lz4),
        "regular-xz": recompressed(uncompressed, 1, xz),
    }
    save("variety", variants)
    save("crash-loop", {"crash-loop": journal(crash_loop(), compact=True)})
