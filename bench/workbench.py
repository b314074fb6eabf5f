"""What the speed rows share: the commands, the peer, and generated pictures and models, which are cached."""

import hashlib
import json
import shutil
import statistics
from argparse import Namespace
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import pictures
from embedder import Network
from options import log
from ours import Turnsight, run
from protocols import Protocols, Split, pictures_in

ROOT = Path(__file__).absolute().parent.parent
VIEWS = 8  # of each object, for teaching
PEER_RUNS = 300  # in a round
WARM_UP = 20  # runs of the network that are not timed


def show(what: str, figures: str, target: str = "") -> None:
    print(f"  {what:<34}{figures}" + (f"  [target: {target}]" if target else ""), flush=True)


def digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


class Workbench:
    def __init__(self, args: Namespace, scratch: Path) -> None:
        self.scratch, self.rounds, self.bin = scratch, int(args.rounds), Path(args.bin)
        self.network = Network(args.weights)
        self.edge, self.pack = (Turnsight(self.bin).command(name) for name in ("edge", "pack"))
        self._protocols = Protocols(args.data, args.cache)
        sources = sorted([*ROOT.glob("internal/synth/*.go"), *ROOT.glob("bench/parts/*.go")])
        self._cache = Path(args.cache).absolute() / "generated" / digest(*sources)

    @cached_property
    def coil(self) -> Split:
        return self._protocols.coil(VIEWS)

    def cached(self, name: str, write: Callable[[Path], object]) -> Path:
        """Return the file or folder of this name, which is written whole or not at all."""
        path = self._cache / name
        if not path.exists():
            log(f"writing {path}")
            partial = self._cache / "partial" / name
            shutil.rmtree(partial.parent, ignore_errors=True)
            partial.parent.mkdir(parents=True)
            write(partial)
            partial.rename(path)
        return path

    def generated(self, **flags: int) -> Path:
        """Return the folder that bench/parts writes with these flags."""
        arguments = [f"-{flag}={value}" for flag, value in sorted(flags.items())]
        return self.cached(
            "parts" + "".join(arguments),
            lambda path: run("go", "run", "-C", ROOT, "./bench/parts", "-out", path, *arguments),
        )

    def model(self, views: Path, *flags: str) -> Path:
        """Return the model that this very pack builds from a folder."""
        name = f"{views.name}{''.join(flags)}-{digest(self.pack)}.model"
        return self.cached(name, lambda path: run(self.pack, "build", views, "-o", path, *flags))

    def time_frames(self, model: Path, frames: Path) -> dict[str, float]:
        """Return what `edge bench` says."""
        result: dict[str, float] = json.loads(run(self.edge, "bench", "--json", "--model", model, frames))
        return result

    def time_peer(self) -> float:
        """Return the median microseconds of the network alone, which do not depend on the picture."""
        frames = [pictures.read(path) for path in pictures_in(self.coil.train)[:PEER_RUNS]]
        return statistics.median([self.network.embed(frame)[1] for frame in frames][WARM_UP:])
