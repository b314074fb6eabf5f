"""Running commands, and the time and memory that they take."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread

POLL_SECONDS = 0.002  # between the first looks at memory; they slow down as the command goes on


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s on {self.cpu_seconds / self.seconds:.2f} cores, {self.megabytes:.0f} MB"


def peak_memory(pid: int) -> list[float]:
    """Return the most megabytes that a process, and each of its descendants, has had resident."""
    try:
        status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        peaks = [int(status["VmHWM"].split()[0]) * 1024 / 1e6]
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                peaks += peak_memory(int(child))
    except (OSError, KeyError):  # it has just ended
        return []
    return peaks


def measure(*command: str | Path) -> Usage:
    """Run a command, or exit with its complaint.

    Memory is polled, because the kernel's figure for an ended child starts from that of its large parent.
    """
    peaks = [0.0]
    with TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log)

        def watch() -> None:
            while process.returncode is None:
                peaks.append(sum(peak_memory(process.pid)))
                time.sleep(min(max(POLL_SECONDS, (time.perf_counter() - start) / 20), 0.1))

        watcher = Thread(target=watch, daemon=True)
        watcher.start()
        _, status, used = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        watcher.join()
        if process.returncode != 0:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{log.read()}")
    return Usage(seconds, used.ru_utime + used.ru_stime, max(peaks))


def quickest(rounds: int, *command: str | Path) -> Usage:
    return min((measure(*command) for _ in range(rounds)), key=lambda usage: usage.seconds)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(*command: str | Path) -> Iterator[int]:
    """Yield the process id of a command, which is stopped afterwards."""
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            yield process.pid
        finally:
            process.terminate()
