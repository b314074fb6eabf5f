"""The rows that time pack as it teaches."""

import time

import pictures
from protocols import pictures_in
from usage import Usage, measure, quickest
from workbench import VIEWS, Workbench, show

TURN = 72  # views of each object
SAMPLE = 8  # the peer embeds every eighth picture, and its time is multiplied up


def timed_build(bench: Workbench, objects: int) -> Usage:
    usage = measure(bench.pack, "build", bench.generated(parts=objects, views=TURN), "-o", bench.scratch / "built")
    show(f"{objects:,} objects x {TURN} views", str(usage))
    return usage


def build(bench: Workbench) -> None:
    ours, paths = timed_build(bench, 100), pictures_in(bench.generated(parts=100, views=TURN))
    bench.time_peer()  # Loading the network does not count.
    start = time.process_time()
    alone = SAMPLE * sum(bench.network.embed(pictures.read(path))[1] for path in paths[::SAMPLE]) / 1e6
    whole = SAMPLE * (time.process_time() - start)
    show("Peer, on one core", f"{whole:.1f} s to read and embed them, of which the network {alone:.1f} s")
    show("Ratio of processor time", f"{whole / ours.cpu_seconds:.2f}x", "over 1x")


def build_tenfold(bench: Workbench) -> None:
    small, large = timed_build(bench, 100), timed_build(bench, 1000)
    time_ratio, memory_ratio = large.cpu_seconds / small.cpu_seconds, large.megabytes / small.megabytes
    show("Ratio", f"{time_ratio:.1f}x the processor time, {memory_ratio:.1f}x the memory", "10x")


def add(bench: Workbench) -> None:
    out = bench.scratch / "built"
    usage = measure(bench.pack, "build", bench.coil.train, "-o", out)
    show(f"pack build, 50 COIL objects x {VIEWS}", f"{usage}; the model is {out.stat().st_size / 1e6:.2f} MB")
    more = bench.generated(parts=1, views=VIEWS)
    show("pack add, one class more", str(quickest(bench.rounds, bench.pack, "add", out, more, "-o", f"{out}.2")), "2 s")
