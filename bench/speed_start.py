"""The row that times edge from its start to its first decision."""

import platform
import shutil
import socket
import time
from pathlib import Path

from options import require
from protocols import pictures_in
from usage import free_port, peak_memory, quickest, running
from workbench import Workbench, show

TRIES = 5  # in each round; the quickest counts
PATIENCE = 20  # seconds
TOPIC = b"turnsight/+/decision"
# MQTT 3.1.1: CONNECT with a clean session and no name, and SUBSCRIBE at QoS 0.
GREETING = b"\x10\x0c\0\4MQTT\4\2\0\0\0\0" + bytes([0x82, len(TOPIC) + 5, 0, 1, 0, len(TOPIC)]) + TOPIC + b"\0"
ANSWER_BYTES = 9  # CONNACK and SUBACK


def first_decision(port: int, *command: str | Path) -> tuple[float, float]:
    """Return the seconds until a subscriber has a decision, and the most megabytes by then."""
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as broker, broker.makefile("rb") as messages:
        broker.sendall(GREETING)
        messages.read(ANSWER_BYTES)
        began = time.perf_counter()
        with running(*command, "--broker", f"mqtt://127.0.0.1:{port}") as pid:
            if not messages.read(1):
                raise ConnectionError("Mosquitto hung up")
            return time.perf_counter() - began, sum(peak_memory(pid))


def start(bench: Workbench) -> None:
    arch = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    static = require(bench.bin / "static" / arch / "edge", "the build without OpenCV", "run `make static`")
    model, still = bench.model(bench.coil.train), pictures_in(bench.coil.test)[0]
    folder, config, port = bench.scratch / "one object", bench.scratch / "mosquitto.conf", free_port()
    folder.mkdir()
    for i in range(1000):
        (folder / f"{i}.png").symlink_to(still)
    config.write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n")
    tries = TRIES * bench.rounds
    with running(shutil.which("mosquitto") or "/usr/sbin/mosquitto", "-c", config):
        for edge, build, target in ((bench.edge, "with", "500 ms, 150 MB"), (static, "without", "50 ms, 30 MB")):
            usage = quickest(tries, edge, "classify", "--model", model, still)
            show(f"edge classify, {build} OpenCV", f"{1000 * usage.seconds:.0f} ms, {usage.megabytes:.0f} MB", target)
            daemon: list[str | Path] = [edge, "run", "--fast", "--model", model, "--source", folder]
            seconds, megabytes = min(first_decision(port, *daemon) for _ in range(tries))
            show(f"edge run, {build} OpenCV", f"{1000 * seconds:.0f} ms, {megabytes:.0f} MB", target)
