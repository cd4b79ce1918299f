"""Time vidence on a video of yours beside a stock float32 pipeline of the same models. Answers are not marked."""

import argparse
import json
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Run, store_mb, timed, vidence

from vidence.media import probe

STOCK = sys.executable, Path(__file__).with_name("stock.py")
QUESTIONS = [
    {"id": 1, "question": "What colour is the person's top?", "choices": ["red", "blue", "white", "black"]},
    {"id": 2, "question": "What is on the table?", "choices": ["food", "papers", "a computer", "tools"]},
    {"id": 3, "question": "What colour is the car?", "choices": ["red", "blue", "white", "black"]},
    {"id": 4, "question": "What is the animal doing?", "choices": ["eating", "running", "swimming", "resting"]},
]


def warm(batch: Run, figure: str) -> float:
    """The first question of a batch is left out, since models load during it."""
    return statistics.mean(json.loads(line)["usage"][figure] for line in batch.output.splitlines()[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--questions", type=Path, help="two or more lines as for `ask --batch`, each with choices")
    given = parser.parse_args()
    video, length = given.video.absolute(), probe(given.video).duration
    lines = given.questions.read_text().splitlines() if given.questions else list(map(json.dumps, QUESTIONS))
    with TemporaryDirectory() as name:
        folder = Path(name)
        (one := folder / "one.jsonl").write_text(lines[0])
        (every := folder / "every.jsonl").write_text("\n".join(lines))
        # Downloads and conversions happen once, so they are not timed.
        vidence(folder / "warming", "ask", "--batch", one, video, "--to", 2)

        home = folder / "home"
        index, stock_index = vidence(home, "index", video), timed(*STOCK, "index", video, folder)
        print(f"{length:,.0f} s of video\nindex: {index}, {store_mb(home):.1f} MB on disk\nstock: {stock_index}")
        print(f"index: {stock_index.seconds / index.seconds:.1f} times as fast as stock", flush=True)

        ask = video, "--json", "--no-cache"
        batch, stock_batch = vidence(home, "ask", "--batch", every, *ask), timed(*STOCK, "ask", video, folder, every)
        ours, theirs = warm(batch, "seconds"), warm(stock_batch, "seconds")
        print(f"warm question: {ours:.1f} s and {warm(batch, 'frames_seen'):.1f} frames; stock: {theirs:.1f} s")
        print(f"warm question: {ours / theirs:.2f} times stock's time", flush=True)

        cold, stock_cold = vidence(home, "ask", "--batch", one, *ask), timed(*STOCK, "ask", video, folder, one)
        print(f"cold ask: {cold}\nstock: {stock_cold}")
        print(f"cold ask: {cold.seconds / stock_cold.seconds:.2f} times stock's time")


if __name__ == "__main__":
    main()
