"""The rows that time whole commands as they recognise."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.request import ProxyHandler, build_opener

from ours import run
from usage import free_port, measure, running
from workbench import VIEWS, Workbench, show

RIG = {"width": 640, "height": 480, "radius": 88, "parts": 8}
PARTS, FRAMES_EACH = 100, 40  # in a video; a part crosses the picture in its frames
CODECS = {  # what a USB camera sends, and what a network camera does
    "MJPEG": ["-c:v", "mjpeg", "-q:v", "3", "-pix_fmt", "yuvj420p"],
    "H.264": ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p"],
}
DECODE = ["-pix_fmt", "bgr24", "-c:v", "rawvideo", "-f", "null", "-"]
STREAM_SECONDS = 3


def belt(bench: Workbench, codec: str) -> Path:
    """Return a video of parts that pass from left to right, with fresh noise in every frame."""
    source = ["-framerate", f"30/{FRAMES_EACH}", "-pattern_type", "glob", "-i"]
    source.append(f"{bench.generated(**RIG, frames=PARTS)}/*/*.jpg")
    motion = ["-vf", f"fps=30,scroll=h=-{1 / FRAMES_EACH}:hpos=0.5,noise=alls=3:allf=t"]
    return bench.cached(f"belt-{codec}.mkv", lambda path: run("ffmpeg", *source, *motion, *CODECS[codec], path))


def daemon(bench: Workbench, edge: Path, source: Path | str) -> list[str | Path]:
    model = bench.model(bench.generated(**RIG, views=VIEWS))
    return [edge, "run", "--broker", "embedded", "--state", bench.scratch, "--model", model, "--source", source]


def show_rates(what: str, ours: float, alone: float, more: str = "") -> None:
    show(what, f"{ours:.0f} frames/s against {alone:.0f} decoded alone: {100 * ours / alone:.0f}%{more}", "80%")


def video(bench: Workbench) -> None:
    for codec in CODECS:
        path, frames = belt(bench, codec), PARTS * FRAMES_EACH
        ours, alone = measure(*daemon(bench, bench.edge, path), "--fast"), measure("ffmpeg", "-i", path, *DECODE)
        show_rates(f"edge run, 640x480 {codec}", frames / ours.seconds, frames / alone.seconds, f"; {ours}")


@contextmanager
def camera(jpegs: list[bytes]) -> Iterator[str]:
    """Serve MJPEG on loopback as fast as it is taken, and yield its URL."""
    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
    body = b"".join(head % len(jpeg) + jpeg + b"\r\n" for jpeg in jpegs)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            with suppress(OSError):  # The reader has gone.
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace;boundary=frame\r\n\r\n")
                while True:
                    self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/camera"
        server.shutdown()


def frames_done(port: int) -> float:
    with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/metrics") as page:
        return sum(map(float, re.findall(r"^turnsight_frame_seconds_count\S* (\S+)", page.read().decode(), re.M)))
    return 0


def stream(bench: Workbench) -> None:
    run("ffmpeg", "-i", belt(bench, "MJPEG"), "-frames:v", "400", "-c", "copy", bench.scratch / "%03d.jpg")
    port = free_port()
    with camera([path.read_bytes() for path in sorted(bench.scratch.glob("*.jpg"))]) as url:
        command = [*daemon(bench, bench.edge, url), "--http", str(port)]
        with running(*command):
            deadline = time.perf_counter() + 20
            while not (before := frames_done(port)):
                if time.perf_counter() > deadline:
                    sys.exit(f"{' '.join(map(str, command))} took no frames; run it to see why")
                time.sleep(0.1)
            start = time.perf_counter()
            time.sleep(STREAM_SECONDS)
            ours = (frames_done(port) - before) / (time.perf_counter() - start)
        frames = PARTS * FRAMES_EACH
        alone = measure("ffmpeg", "-i", url, "-frames:v", str(frames), *DECODE)
    show_rates("edge run, 640x480 MJPEG over HTTP", ours, frames / alone.seconds)


def stills(bench: Workbench) -> None:
    model = bench.model(bench.generated(parts=50, views=VIEWS))
    for count in (2_000, 10_000):
        folder = bench.generated(parts=50, frames=count)
        show(f"edge classify, {count:,} stills", str(measure(bench.edge, "classify", "--model", model, folder)))
        show(f"pack eval, {count:,} stills", str(measure(bench.pack, "eval", model, folder)))
