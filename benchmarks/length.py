"""Index ten hours beside one hour of the same kind: a small fixed camera with hiss, looped without re-encoding."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import ffmpeg, store_mb, vidence

LOOP_SECONDS = 300
# A box crosses a bare room once in each loop.
PICTURE = (
    "color=0x506070:s=160x90:r=1,vignette[room];color=orange:s=24x24:r=1[box];"
    "[room][box]overlay=x='(t-100)*40':y=40:enable='between(t,100,104)',noise=alls=4:allf=t[out0]"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60, help="of the shorter video")
    short = parser.parse_args().minutes * 60
    with TemporaryDirectory() as name:
        folder, runs = Path(name), {}
        sources = "-f", "lavfi", "-i", PICTURE, "-f", "lavfi", "-i", "anoisesrc=r=16000:a=0.002:seed=1"
        ffmpeg(*sources, "-t", LOOP_SECONDS, "-g", 4, "-pix_fmt", "yuv420p", "-b:a", "16k", folder / "loop.mp4")
        for label, seconds in {"warming": 2, "start-up": 2, "short": short, "long": 10 * short}.items():
            video = folder / f"{label}.mp4"
            ffmpeg("-stream_loop", -1, "-i", folder / "loop.mp4", "-t", seconds, "-c", "copy", video)
            runs[label] = vidence(folder / label, "index", video)
            print(f"{label}, {seconds:,} s: {runs[label]}, {store_mb(folder / label):.1f} MB on disk", flush=True)
    _, start, one, ten = runs.values()
    print(f"time: {ten.seconds / one.seconds:.2f} times (bar: 11)")
    print(f"time less start-up: {(ten.seconds - start.seconds) / (one.seconds - start.seconds):.2f} times")
    print(f"peak memory: {ten.peak_mb / one.peak_mb:.2f} times (bar: 1.3)")


if __name__ == "__main__":
    main()
