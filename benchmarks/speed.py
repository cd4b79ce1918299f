"""Time vidence on a video of yours, beside a stock float32 pipeline of the same models or beside an earlier commit.

Answers are not marked.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Run, store_mb, timed, vidence
from release import SideBySide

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


def beside_stock(video: Path, lines: list[str], folder: Path) -> None:
    (one := folder / "one.jsonl").write_text(lines[0])
    (every := folder / "every.jsonl").write_text("\n".join(lines))
    # Downloads and conversions happen once, so they are not timed.
    vidence(folder / "warming", "ask", "--batch", one, video, "--to", 2)

    home = folder / "home"
    index, stock_index = vidence(home, "index", video), timed(*STOCK, "index", video, folder)
    print(f"{probe(video).duration:,.0f} s of video")
    print(f"index: {index}, {store_mb(home):.1f} MB on disk\nstock: {stock_index}")
    print(f"index: {stock_index.seconds / index.seconds:.1f} times as fast as stock", flush=True)

    ask = video, "--json", "--no-cache"
    batch, stock_batch = vidence(home, "ask", "--batch", every, *ask), timed(*STOCK, "ask", video, folder, every)
    ours, theirs = warm(batch, "seconds"), warm(stock_batch, "seconds")
    print(f"warm question: {ours:.1f} s and {warm(batch, 'frames_seen'):.1f} frames; stock: {theirs:.1f} s")
    print(f"warm question: {ours / theirs:.2f} times stock's time", flush=True)

    cold, stock_cold = vidence(home, "ask", "--batch", one, *ask), timed(*STOCK, "ask", video, folder, one)
    print(f"cold ask: {cold}\nstock: {stock_cold}")
    print(f"cold ask: {cold.seconds / stock_cold.seconds:.2f} times stock's time")


def beside_release(video: Path, lines: list[str], folder: Path, given: argparse.Namespace) -> None:
    both = SideBySide(given.release, folder)
    both.warm_up(video, lines)
    both.index(video)
    both.start_up(video)
    both.pictures(video, lines)
    for subtitled, question in given.subtitled:
        both.first_answer(Path(subtitled), question)
    if given.talk:
        both.index(given.talk)
    if given.short:
        both.lone_chunk(given.short)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--questions", type=Path, help="two or more lines as for `ask --batch`; stock needs choices")
    earlier = parser.add_argument_group("beside an earlier commit")
    earlier.add_argument("--release", metavar="COMMIT", help="it runs with the packages that are installed now")
    earlier.add_argument("--talk", type=Path, help="speech with no subtitles, to index")
    earlier.add_argument("--short", type=Path, help="a minute or less, to index on one core and on all")
    earlier.add_argument(
        "--subtitled",
        nargs=2,
        action="append",
        default=[],
        metavar=("VIDEO", "QUESTION"),
        help="a question that the subtitles answer, asked with no index; repeat it",
    )
    given = parser.parse_args()
    lines = given.questions.read_text().splitlines() if given.questions else list(map(json.dumps, QUESTIONS))
    with TemporaryDirectory() as folder:
        if given.release:
            beside_release(given.video.absolute(), lines, Path(folder), given)
        else:
            beside_stock(given.video.absolute(), lines, Path(folder))


if __name__ == "__main__":
    main()
