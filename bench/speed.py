"""Time Turnsight through its commands, beside the peer. README.md gives each row's method."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import options
import speed_frames
import speed_running
import speed_start
import speed_teaching
from workbench import Workbench

ROWS: dict[str, Callable[[Workbench], None]] = {
    "frame": speed_frames.frame,
    "scenes": speed_frames.scenes,
    "objects": partial(speed_frames.many_objects, count=1_000),
    "build": speed_teaching.build,
    "add": speed_teaching.add,
    "video": speed_running.video,
    "stream": speed_running.stream,
    "stills": speed_running.stills,
    "start": speed_start.start,
    "kernels": speed_frames.kernels,
}
SLOW_ROWS: dict[str, Callable[[Workbench], None]] = {  # minutes each
    "objects-10000": partial(speed_frames.many_objects, count=10_000),
    "build-1000": speed_teaching.build_tenfold,
}


def main() -> None:
    rows = ROWS | SLOW_ROWS
    parser = options.parser(__doc__)
    parser.add_argument("--rows", nargs="+", choices=rows, default=list(ROWS), help="default: all but the last two")
    parser.add_argument("--rounds", type=int, choices=range(1, 21), default=3, metavar="N", help="turns for each side")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        bench = Workbench(args, Path(scratch))
        for row in args.rows:
            print(f"\n{row}", flush=True)
            rows[row](bench)


if __name__ == "__main__":
    main()
