"""The folders of the protocols in clutter. Turnsight and the peers read the same files."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

import pictures
from options import log, require

CLASSES = ("faces", "motorbikes", "airplanes")
AREA = 60_000  # pixels: every Caltech photo is scaled to it, so that its size says nothing
WHITE = 240  # a row or column that is nearly all this bright is a border
FRINGE = 2  # pixels: JPEG smears a border this far into the photo
BACKDROP = 40  # COIL's backdrop is darker than this in every channel
PASTED_VIEWS = 12  # test pictures of each object
FEW = 10  # objects that are also pasted at 640x480


def even(path: Path) -> Image.Image:
    """Read a photo, crop its white borders and scale it to AREA."""
    pixels = pictures.read(path)
    white = pixels.min(axis=2) >= WHITE
    rows, columns = np.flatnonzero(white.mean(axis=1) < 0.98), np.flatnonzero(white.mean(axis=0) < 0.98)
    if len(rows) > 20 and len(columns) > 20:
        pixels = pixels[_inner(rows, len(pixels)), _inner(columns, pixels.shape[1])]
    return scaled(Image.fromarray(pixels), np.sqrt(AREA / pixels[..., 0].size))


def _inner(kept: NDArray[np.intp], length: int) -> slice:
    """Return the span of the lines that are not white, less a FRINGE wherever there is a border."""
    start, stop = int(kept[0]), int(kept[-1]) + 1
    return slice(start + FRINGE * (start > 0), stop - FRINGE * (stop < length))


def scaled(image: Image.Image, scale: float) -> Image.Image:
    return image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.LANCZOS)


def turn_of(name: str, number: int) -> tuple[float, float]:
    """Return a test photo's scale, from 0.5 to 2, and its degrees counter-clockwise."""
    rng = seeded(f"{name}{number}")
    return 2 ** rng.uniform(-1, 1), rng.uniform(0, 360)


def turned(image: Image.Image, scale: float, degrees: float) -> Image.Image:
    """The corners take the colour of the photo's border."""
    fill = pictures.backdrop(np.asarray(image))
    return scaled(image, scale).rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=fill)


def sprite(view: Path, rng: np.random.Generator) -> Image.Image:
    """Cut out a COIL object, hide up to 30% of it behind a straight edge, and turn and scale it."""
    pixels = pictures.read(view)
    mask = ndimage.binary_fill_holes(ndimage.binary_opening(pixels.max(axis=2) > BACKDROP))
    y, x = np.indices(mask.shape)
    towards = rng.uniform(0, 2 * np.pi)
    along = x * np.cos(towards) + y * np.sin(towards)
    mask &= along <= np.quantile(along[mask], 1 - rng.uniform(0, 0.3))
    image = scaled(Image.fromarray(np.dstack([pixels, 255 * mask.astype(np.uint8)])), rng.uniform(0.8, 1.3))
    image = image.rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC, expand=True)
    return image.crop(image.getbbox())


def paste(view: Path, photo: Path, size: tuple[int, int], rng: np.random.Generator) -> tuple[Image.Image, list[int]]:
    """Return the photo with the view's object on it, and the object's box."""
    scene, cutout = even(photo).resize(size, Image.Resampling.LANCZOS), sprite(view, rng)
    x, y = (int(rng.integers(max(room - need, 0) + 1)) for room, need in zip(size, cutout.size, strict=True))
    scene.paste(cutout, (x, y), cutout)
    return scene, [x, y, *cutout.size]


def seeded(name: str) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(name.encode()))


@dataclass(frozen=True)
class ClutterProtocols:
    data: Path
    cache: Path
    # Settings are chosen with this set, which reads none of the files 100 to 199.
    development: bool = False

    def caltech(self) -> Path:
        """Write a training folder for each protocol, and test/CLASS and turned/CLASS."""

        def write(root: Path) -> None:
            train, test = self._ranges()
            for name in (*CLASSES, "background"):
                for i in train:
                    _save(even(self._photo(name, i)), root / "all" / name / f"{i:03}.png")
                for i in test:
                    image = even(self._photo(name, i))
                    _save(image, root / "test" / name / f"{i:03}.png")
                    _save(turned(image, *turn_of(name, i)), root / "turned" / name / f"{i:03}.png")

            def link(folder: str, name: str, numbers: range) -> None:
                (root / folder).mkdir(parents=True, exist_ok=True)
                for i in numbers:
                    (root / folder / f"{name}-{i:03}.png").symlink_to(f"../../all/{name}/{i:03}.png")

            for name in CLASSES:
                link(f"{name}/{name}", name, train)
                link(f"{name}/background", "background", train)
                link(f"{name}-alone/{name}", name, train)
                # Half the class's pictures hold no object, and they are not among its background pictures.
                link(f"{name}-noisy/{name}", name, train[::2])
                link(f"{name}-noisy/{name}", "background", train[::2])
                link(f"{name}-noisy/background", "background", train[1::2])
                link("mixed/things", name, train)
            link("mixed/background", "background", train)

        return self._cached("caltech", write)

    def pasted(self) -> Path:
        """Write train/CLASS, test/CLASS, boxes.json and empty/. Of the first FEW, write ten/ and large/."""

        def write(root: Path) -> None:
            boxes = {}
            photos = [self._photo("background", i) for i in (range(100) if self.development else range(100, 200))]
            objects = sorted(require(self.data / "coil-50", "the data set", "set DATA").resolve().glob("obj*"))
            for number, folder in enumerate(objects):
                rng, views = seeded(f"{folder.name}{self.development}"), sorted(folder.glob("*.png"))
                others = [v for v in views if int(v.stem) % 30]
                (root / "train" / folder.name).mkdir(parents=True)
                for view in set(views) - set(others):
                    (root / "train" / folder.name / view.name).symlink_to(view)
                if number < FEW:
                    (root / "ten").mkdir(exist_ok=True)
                    shutil.copytree(root / "train" / folder.name, root / "ten" / folder.name, symlinks=True)
                for i, view in enumerate(others[j] for j in rng.permutation(len(others))[:PASTED_VIEWS]):
                    name, photo = f"{folder.name}/{view.name}", photos[rng.integers(len(photos))]
                    scene, boxes[name] = paste(view, photo, (320, 240), rng)
                    _save(scene, root / "test" / name)
                    if number < FEW and i < 5:
                        _save(paste(view, photo, (640, 480), rng)[0], root / "large" / name)
            for photo in photos:
                _save(even(photo).resize((320, 240), Image.Resampling.LANCZOS), root / "empty" / f"{photo.stem}.png")
            (root / "boxes.json").write_text(json.dumps(boxes))

        return self._cached("pasted", write)

    def _ranges(self) -> tuple[range, range]:
        return (range(60), range(60, 100)) if self.development else (range(100), range(100, 200))

    def _photo(self, name: str, number: int) -> Path:
        return require(self.data / "caltech" / name / f"{number:03}.jpg", "the data set", "set DATA")

    def _cached(self, name: str, write: Callable[[Path], None]) -> Path:
        """Return the protocol's folder, which is written again whenever this code changes."""
        recipe = Path(__file__).read_bytes() + str(self.data.resolve()).encode()
        name += "-development" * self.development
        root = self.cache.absolute() / name / hashlib.sha256(recipe).hexdigest()[:12]
        if not root.exists():
            log(f"writing {root}")
            shutil.rmtree(root.parent, ignore_errors=True)
            write(root.with_suffix(".partial"))
            root.with_suffix(".partial").rename(root)
        return root


def _save(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, compress_level=1)
