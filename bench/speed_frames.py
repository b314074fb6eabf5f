"""The rows that time one frame on one thread."""

import json
from pathlib import Path
from statistics import median
from typing import Any

from ours import run
from protocols import pictures_in
from workbench import ROOT, VIEWS, Workbench, show

FEW = 50  # objects, which larger models are compared with
SCENE_FRAMES = 12
SCENE_RADIUS = 48  # pixels: twenty such parts just fit 640x480


def medians(results: list[dict[str, float]]) -> dict[str, float]:
    return {key: median(r[key] for r in results) for key, value in results[0].items() if not isinstance(value, str)}


def stages(t: dict[str, float]) -> str:
    return "{median_us:.1f} us (segment {segment_us:.1f}, features {features_us:.1f}, infer {infer_us:.1f})".format(**t)


def frame(bench: Workbench) -> None:
    """Let the two take turns, so that a change in the machine's load falls on both."""
    model = bench.model(bench.coil.train)
    turns = [(bench.time_frames(model, bench.coil.test), bench.time_peer()) for _ in range(bench.rounds)]
    ours, ratios = medians([t for t, _ in turns]), [peer / t["median_us"] for t, peer in turns]
    show("128x128, 50 COIL objects", f"{stages(ours)}, p99 {ours['p99_us']:.1f} us, {turns[0][0]['kernel']} kernels")
    show("Peer, the network alone", f"{median(peer for _, peer in turns):.0f} us")
    show("Ratio", f"{median(ratios):.1f}x ({min(ratios):.1f}x to {max(ratios):.1f}x)", "20x")


def scenes(bench: Workbench) -> None:
    peer = bench.time_peer()
    for width, height, allowed in ((640, 480, "0.17"), (1920, 1080, "1")):
        rig = {"width": width, "height": height, "radius": SCENE_RADIUS, "parts": 20}
        model = bench.model(bench.generated(**rig, views=2))
        for objects in (1, 20):
            t = bench.time_frames(model, bench.generated(**rig, frames=SCENE_FRAMES, objects=objects))
            each = (t["features_us"] + t["infer_us"]) / t["objects_per_frame"]
            figures = f"{t['objects_per_frame']:g} found in {t['segment_us']:.0f} us, then {each:.1f} us each"
            show(f"{width}x{height}, {objects} shown", f"{figures}; {t['segment_us'] / peer:.2f} of the peer", allowed)
        nails = classify(bench, model, bench.generated(**rig, frames=SCENE_FRAMES, nail=1))
        found = sum(any(is_nail(o["box"], width) for o in objects) for objects in nails.values())
        show(f"{width}x{height}, a 3-pixel nail", f"found whole in {found} of {len(nails)} frames", "all")


def is_nail(box: list[int], width: int) -> bool:
    """The nail is 80 pixels long, and lies left of the part."""
    return box[0] + box[2] < width / 3 and 75 <= abs(complex(box[2], box[3])) <= 90


def classify(bench: Workbench, model: Path, frames: Path) -> dict[Path, list[dict[str, Any]]]:
    lines = run(bench.edge, "classify", "--json", "--model", model, frames).splitlines()
    return {Path(line["source"]): line["objects"] for line in map(json.loads, lines)}


def many_objects(bench: Workbench, count: int) -> None:
    models = {n: bench.model(bench.generated(parts=n, views=VIEWS), "--strip") for n in (FEW, count)}
    frames = {n: bench.generated(parts=n, frames=2000) for n in models}
    turns = [{n: bench.time_frames(models[n], frames[n]) for n in models} for _ in range(bench.rounds)]
    few, many = (medians([turn[n] for turn in turns]) for n in models)
    show(f"{FEW} generated objects", stages(few))
    show(f"{count:,} generated objects", stages(many))
    show("Ratio", f"{many['median_us'] / few['median_us']:.2f}x", "1.5x" if count <= 1000 else "5x")
    show("Agreement with exact scoring", f"{100 * many['exact_agreement']:.2f}%", "99.9%")
    answers = classify(bench, models[count], frames[count])
    right = sum(objects[0]["nearest"] == path.parent.name for path, objects in answers.items() if objects)
    show("Nearest class is right", f"{100 * right / len(pictures_in(frames[count])):.2f}%")
    small, large = (models[n].stat().st_size for n in models)
    show("Stripped blob", f"{large / 1e6:.2f} MB, {(large - small) / (count - FEW) / 1e3:.2f} kB an object", "4 kB")
    show("Loading", f"{many['load_ms']:.0f} ms", "100 ms")


def kernels(_bench: Workbench) -> None:
    lines = run("go", "test", "-C", ROOT, "./internal/simd", "-run=^$", "-bench=Limit", "-benchtime=0.1s").splitlines()
    for name, _, _, _, *figures in (line.split() for line in lines if line.startswith("BenchmarkLimit/")):
        show(name.split("/")[1].rsplit("-", 1)[0], " ".join(figures))
