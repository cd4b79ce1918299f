"""Time this checkout beside an earlier commit, in turn and on the same files. `speed.py --release` runs this."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from measure import Run, timed

from vidence.base.settings import usable_cores

ROOT = Path(__file__).resolve().parent.parent
REPEATS = 3  # of what takes only seconds
PHRASE = "a dog catching a ball"


@dataclass(frozen=True)
class Version:
    source: Path
    folder: Path

    def __call__(self, home: str | None, *arguments: object) -> Run:
        """With no name for a home, in an empty one."""
        place = self.folder / home if home else mkdtemp(dir=self.folder)
        command = sys.executable, "-m", "vidence", *arguments
        return timed(*command, PYTHONPATH=str(self.source), VIDENCE_HOME=str(place))


class SideBySide:
    def __init__(self, commit: str, folder: Path) -> None:
        self._folder = folder
        for name in ("then", "now"):
            (folder / name).mkdir()
        archive = subprocess.run(["git", "archive", commit, "src"], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "x"], cwd=folder / "then", input=archive.stdout, check=True)
        self._versions = Version(folder / "then" / "src", folder / "then"), Version(ROOT / "src", folder / "now")

    def warm_up(self, video: Path, lines: Sequence[str]) -> None:
        """Downloads, conversions and Python's compiling happen once, so they are not timed."""
        for version in self._versions:
            version(None, "ask", "--batch", self._batch(lines[:1]), video, "--to", 2)

    def compare(self, work: str, run: Callable[[Version], Run], repeats: int = 1) -> list[Run]:
        """Prints the median run of each, and gives them."""
        pairs = [[run(version) for version in self._versions] for _ in range(repeats)]
        then, now = (sorted(runs, key=lambda one: one.seconds)[repeats // 2] for runs in zip(*pairs, strict=True))
        print(f"{work}: {then.seconds / now.seconds:.2f} times as fast\n  then: {then}\n  now:  {now}", flush=True)
        return [then, now]

    def index(self, video: Path) -> None:
        self.compare(f"index {video.name}", lambda version: version(video.stem, "index", video))

    def start_up(self, video: Path) -> None:
        """The video must have been indexed, as it must for `pictures`."""
        self.compare("cold search", lambda version: version(video.stem, "search", PHRASE, video), REPEATS)
        self.compare("list", lambda version: version(video.stem, "list"), REPEATS)

    def pictures(self, video: Path, lines: Sequence[str]) -> None:
        def asking(batch: Path) -> Callable[[Version], Run]:
            return lambda version: version(video.stem, "ask", "--batch", batch, video, "--json", "--no-cache")

        self.compare("cold ask", asking(self._batch(lines[:1])), REPEATS)
        runs = self.compare(f"{len(lines)} questions", asking(self._batch(lines)))
        then, now = (
            statistics.mean(json.loads(line)["usage"]["seconds"] for line in run.output.splitlines()[1:])
            for run in runs
        )
        print(f"warm ask: {then / now:.2f} times as fast\n  then: {then:.1f} s\n  now:  {now:.1f} s", flush=True)

    def first_answer(self, video: Path, question: str) -> None:
        runs = self.compare(
            f"first answer, {video.name}", lambda version: version(None, "ask", question, video, "--json")
        )
        print(
            "  answers:", *(f"{reply['answer']} ({reply['status']})" for reply in (json.loads(r.output) for r in runs))
        )

    def lone_chunk(self, video: Path) -> None:
        for cores in dict.fromkeys([1, usable_cores()]):
            work = f"index {video.name}, threads = {cores}"
            self.compare(work, lambda version, cores=cores: version(None, "index", video, "--threads", cores))

    def _batch(self, lines: Sequence[str]) -> Path:
        (file := self._folder / f"{len(lines)}.jsonl").write_text("\n".join(lines))
        return file
