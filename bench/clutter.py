"""Score and time Turnsight in clutter, beside OpenCV's SIFT and the targets. bench/README.md describes each row."""

import json
import math
import time
from argparse import Namespace
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image, ImageDraw

import options
import pictures
from accuracy import LINE, Row, print_row
from clutter_protocols import CLASSES, FEW, ClutterProtocols, turn_of
from clutter_scores import equal_error_accuracy, moved, overlap, purity
from ours import Turnsight, run
from protocols import pictures_in
from scores import percent
from usage import Usage, measure
from workbench import show

TARGETS = dict(zip(CLASSES, (98, 96, 94), strict=True))
ALLOWED_LOSS = 3  # points, under a harder protocol
SAME_BOX = 0.5  # intersection over union, as in PASCAL VOC
TIMED_EVERY = 10  # of the pasted pictures
ROUNDS = 3
TILE, SHEET_COLUMNS, SHEET_PHOTOS = 160, 10, 20  # pixels; tiles; of each class

Found = dict[Path, list[dict[str, Any]]]


class Bench:
    """Builds each model once, and classifies each folder once with it."""

    def __init__(self, args: Namespace, scratch: Path) -> None:
        self.protocols = ClutterProtocols(args.data, args.cache, args.development)
        self.edge, self.pack = (Turnsight(args.bin).command(name) for name in ("edge", "pack"))
        self.with_peer, self.scratch = not args.no_peer, scratch
        self._flags = ["--detector", args.detector] if args.detector else []
        self._built: dict[Path, Usage] = {}
        self._found: dict[tuple[Path, Path], Found] = {}

    def build(self, views: Path) -> Usage:
        if views not in self._built:
            command = (self.pack, "build", "--scene", "clutter", views, "-o", self.scratch / f"{views.name}.model")
            self._built[views] = measure(*command, *self._flags)
        return self._built[views]

    def model(self, views: Path) -> Path:
        self.build(views)
        return self.scratch / f"{views.name}.model"

    def found(self, views: Path, folder: Path) -> Found:
        if (views, folder) not in self._found:
            lines = run(self.edge, "classify", "--json", "--model", self.model(views), folder).splitlines()
            said = {Path(line["source"]): line["objects"] for line in map(json.loads, lines)}
            self._found[views, folder] = {path: said[path] for path in pictures_in(folder)}
        return self._found[views, folder]

    def milliseconds(self, views: Path, frames: Path) -> float:
        timing = json.loads(run(self.edge, "bench", "--json", "--model", self.model(views), frames))
        return float(timing["median_us"]) / 1e3

    def peer(self, views: Path) -> Callable[[pictures.Pixels], str | None]:
        from clutter_peer import SiftPeer  # Only the peer needs OpenCV.

        return SiftPeer(pictures_in(views)).nearest


def row(title: str, ours: float, target: float, theirs: float | None = None, note: str = "") -> None:
    print_row(Row("", title, target), ours, theirs, note)


def figure(title: str, ours: float, note: str = "") -> None:
    """Print a row that has no target."""
    print(LINE.format(title, f"{ours:.2f}", "-", "-", "", note).rstrip(), flush=True)


def named(found: Found) -> float:
    return percent(any(o["class"] for o in objects) for objects in found.values())


def against_background(bench: Bench, name: str, training: str = "", test: str = "test") -> tuple[float, str]:
    """Return the accuracy at equal error rate, and what the default threshold names."""
    root = bench.protocols.caltech()
    sides = [bench.found(root / (name + training), root / test / folder) for folder in (name, "background")]
    present, absent = ([min((o["novelty"] for o in seen), default=math.inf) for seen in s.values()] for s in sides)
    return equal_error_accuracy(present, absent), "names {:.0f}% of them, {:.0f}% of the rest".format(
        *map(named, sides)
    )


def plain(bench: Bench) -> None:
    for name, target in TARGETS.items():
        accuracy, note = against_background(bench, name)
        row(f"{name}, at equal error rate", accuracy, target, note=note)


def harder(title: str, training: str = "", test: str = "test") -> Callable[[Bench], None]:
    def rows(bench: Bench) -> None:
        for name, target in TARGETS.items():
            accuracy, note = against_background(bench, name, training, test)
            change = accuracy - against_background(bench, name)[0]
            row(f"{name}, {title}", accuracy, target - ALLOWED_LOSS, note=f"{note}; {change:+.1f} on plain")

    return rows


def alone(bench: Bench) -> None:
    for name in CLASSES:
        figure(f"{name}, no background folder", *against_background(bench, name, "-alone"))


def boxes(bench: Bench) -> None:
    """Caltech has no true boxes here. One that follows the turn lies on the same thing, and the sheet shows on what."""
    root, tiles = bench.protocols.caltech(), []
    for name in CLASSES:
        upright, turned = (bench.found(root / name, root / test / name) for test in ("test", "turned"))
        agree, shares = [], []
        for (path, before), (turned_path, after) in zip(upright.items(), turned.items(), strict=True):
            if not before or not after:
                agree.append(False)
                continue
            with Image.open(path) as a, Image.open(turned_path) as b:
                expected = moved(before[0]["box"], a.size, *turn_of(name, int(path.stem)), b.size)
                shares.append(100 * math.prod(before[0]["box"][2:]) / math.prod(a.size))
            agree.append(overlap(expected, after[0]["box"]) >= SAME_BOX)
        figure(
            f"{name}, box follows the turn", percent(agree), f"a box covers {median(shares or [0]):.0f}% of its photo"
        )
        twice = (sum(o["class"] is not None for o in seen) > 1 for seen in (upright | turned).values())
        figure(f"{name}, several named in a photo", percent(twice))
        tiles += [tile(*pair) for found in (upright, turned) for pair in list(found.items())[:SHEET_PHOTOS]]
    sheet = Image.new("RGB", (SHEET_COLUMNS * TILE, math.ceil(len(tiles) / SHEET_COLUMNS) * TILE))
    for i, image in enumerate(tiles):
        sheet.paste(image, (i % SHEET_COLUMNS * TILE, i // SHEET_COLUMNS * TILE))
    sheet.save(path := bench.protocols.cache / "clutter-boxes.jpg")
    options.log(f"the first photos' boxes are drawn in {path}: green if named, red if a guess")


def tile(path: Path, objects: list[dict[str, Any]]) -> Image.Image:
    image = Image.fromarray(pictures.read(path))
    for o in objects:
        x, y, width, height = o["box"]
        colour, stroke = "lime" if o["class"] else "red", 1 + max(image.size) // TILE
        ImageDraw.Draw(image).rectangle((x, y, x + width, y + height), outline=colour, width=stroke)
    image.thumbnail((TILE, TILE))
    return image


def mixed(bench: Bench) -> None:
    views = bench.protocols.caltech() / "mixed"
    (things,) = json.loads(run(bench.pack, "inspect", "--json", bench.model(views)))["classes"]
    aspects = [[Path(view).name.split("-")[0] for view in aspect["views"]] for aspect in things["aspects"]]
    leaders = [Counter(kinds).most_common(1)[0][0] for kinds in aspects]
    note = ", ".join(
        f"{kinds.count(leader)}/{len(kinds)} {leader}" for kinds, leader in zip(aspects, leaders, strict=True)
    )
    row("mixed, purity of the aspects", purity(aspects), 90, note=note)
    row("mixed, classes with their own aspect", 100 * len(set(leaders)) / len(CLASSES), 100)
    figure("mixed, photos in an aspect", 100 * sum(map(len, aspects)) / len(pictures_in(views / "things")))


def pasted(bench: Bench) -> None:
    root = bench.protocols.pasted()
    found, truth = bench.found(root / "train", root / "test"), json.loads((root / "boxes.json").read_text())
    right = {path: seen[0] for path, seen in found.items() if seen and seen[0]["nearest"] == path.parent.name}
    ours, theirs = 100 * len(right) / len(found), None
    if bench.with_peer:
        peer = bench.peer(root / "train")
        theirs = percent(peer(pictures.read(path)) == path.parent.name for path in found)
    row("pasted, nearest class", ours, 86, theirs)
    if theirs is not None:
        print_row(Row("", "pasted, errors against the peer's", 50, at_most=True), 100 * (100 - ours) / (100 - theirs))
    overlaps = [overlap(o["box"], truth[f"{path.parent.name}/{path.name}"]) for path, o in right.items()] or [0]
    figure(
        "pasted, box on the object when right",
        percent(x >= SAME_BOX for x in overlaps),
        f"mean overlap {mean(overlaps):.2f}",
    )
    figure("pasted, named right", 100 * sum(o["class"] is not None for o in right.values()) / len(found))
    wrong = (any(o["class"] not in (None, path.parent.name) for o in seen) for path, seen in found.items())
    figure("pasted, a wrong class named", percent(wrong))
    empty = named(bench.found(root / "train", root / "empty"))
    print_row(Row("", "empty scenes with a named object", 0, at_most=True), empty)


def pasted_speed(bench: Bench) -> None:
    """Let the two take turns on the same frames, so that a change in the machine's load falls on both."""
    root, frames = bench.protocols.pasted(), bench.scratch / "frames"
    paths = pictures_in(root / "test")[::TIMED_EVERY]
    frames.mkdir()
    for i, path in enumerate(paths):
        (frames / f"{i}.png").symlink_to(path)
    peer = bench.peer(root / "train") if bench.with_peer else None
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(bench.milliseconds(root / "train", frames))
        if peer:
            theirs.append(median(timed(peer, pictures.read(path)) for path in paths))
    show("320x240, 50 classes, one core", f"{median(ours):.1f} ms")
    if peer:
        ratios = [t / o for o, t in zip(ours, theirs, strict=True)]
        show("Peer, one thread", f"{median(theirs):.1f} ms")
        show("Ratio", f"{median(ratios):.1f}x ({min(ratios):.1f}x to {max(ratios):.1f}x)", "2x")


def timed(peer: Callable[[pictures.Pixels], object], pixels: pictures.Pixels) -> float:
    start = time.perf_counter()
    peer(pixels)
    return 1e3 * (time.perf_counter() - start)


def large(bench: Bench) -> None:
    root = bench.protocols.pasted()
    milliseconds = median(bench.milliseconds(root / "ten", root / "large") for _ in range(ROUNDS))
    found = bench.found(root / "ten", root / "large")
    right = percent(bool(seen) and seen[0]["nearest"] == path.parent.name for path, seen in found.items())
    figures = f"{milliseconds:.1f} ms, {1e3 / milliseconds:.0f} a second; {right:.0f}% right"
    show(f"640x480, {FEW} classes, one core", figures, "30 a second")


def learning(bench: Bench) -> None:
    for name in CLASSES:
        views = bench.protocols.caltech() / name
        show(f"Learn {name}, {len(pictures_in(views / name))} photos", str(bench.build(views)), "60 s")
    show(f"Learn {FEW} classes, 12 views each", str(bench.build(bench.protocols.pasted() / "ten")), "60 s each")


ACCURACY: dict[str, Callable[[Bench], None]] = {
    "caltech": plain,
    "turned": harder("turned and scaled", test="turned"),
    "noisy": harder("half the photos empty", training="-noisy"),
    "alone": alone,
    "boxes": boxes,
    "mixed": mixed,
    "pasted": pasted,
}
SPEED: dict[str, Callable[[Bench], None]] = {"pasted-speed": pasted_speed, "640x480": large, "learning": learning}
GROUPS = {"accuracy": ACCURACY, "speed": SPEED}


def main() -> None:
    parser = options.parser(__doc__)
    parser.add_argument("--rows", nargs="+", choices=[*GROUPS, *ACCURACY, *SPEED], default=list(GROUPS))
    parser.add_argument("--development", action="store_true", help="use only the files 0 to 99, to choose settings")
    parser.add_argument("--no-peer", action="store_true", help="run only Turnsight")
    parser.add_argument("--detector", help="passed to pack build")
    args = parser.parse_args()
    headings = {"accuracy": LINE.format("In clutter, %", "Ours", "Peer", "Target", "", "").rstrip(), "speed": "clutter"}
    with TemporaryDirectory() as scratch:
        bench = Bench(args, Path(scratch))
        for group, rows in GROUPS.items():
            if chosen := [report for name, report in rows.items() if {name, group} & {*args.rows}]:
                print(f"\n{headings[group]}", flush=True)
            for report in chosen:
                report(bench)


if __name__ == "__main__":
    main()
