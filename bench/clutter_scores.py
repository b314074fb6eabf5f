"""The figures of the rows in clutter."""

import cmath
import math
from collections import Counter
from collections.abc import Sequence

Box = Sequence[float]  # x, y, width, height


def equal_error_accuracy(present: list[float], absent: list[float]) -> float:
    """Return the percentage right where misses and false alarms are equally common. Less novelty says "present"."""
    last_missed, last_alarms = 1.0, 0.0
    for limit in sorted({*present, *absent}):
        missed, alarms = sum(x > limit for x in present) / len(present), sum(x <= limit for x in absent) / len(absent)
        if alarms >= missed:
            before = last_missed - last_alarms
            return 100 * (1 - last_alarms - (alarms - last_alarms) * before / (before + alarms - missed))
        last_missed, last_alarms = missed, alarms
    raise AssertionError("the last limit misses nothing")


def overlap(a: Box, b: Box) -> float:
    """Return the intersection over the union."""
    both = math.prod(max(min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]), 0) for i in (0, 1))
    return both / (a[2] * a[3] + b[2] * b[3] - both)


def moved(box: Box, size: tuple[int, int], scale: float, degrees: float, new_size: tuple[int, int]) -> Box:
    """Return the box of a box's inscribed ellipse, once its picture is scaled and turned counter-clockwise."""
    axis = cmath.rect(scale, -math.radians(degrees))
    centre = (complex(box[0] + box[2] / 2, box[1] + box[3] / 2) - complex(*size) / 2) * axis + complex(*new_size) / 2
    width, height = (
        math.hypot(box[2] * axis.real, box[3] * axis.imag),
        math.hypot(box[2] * axis.imag, box[3] * axis.real),
    )
    return centre.real - width / 2, centre.imag - height / 2, width, height


def purity(aspects: list[list[str]]) -> float:
    """Return the percentage of the aspects' pictures that are of their aspect's commonest class."""
    return 100 * sum(max(Counter(kinds).values()) for kinds in aspects) / max(sum(map(len, aspects)), 1)
