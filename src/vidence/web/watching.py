"""What the page tells of the server's watch on folders."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from vidence import Alert, TakenIn
from vidence.base.types import Step

_MOST_PROBLEMS = 50


@dataclass
class WatchReport:
    folders: Sequence[str] = ()
    phrases: Sequence[str] = ()
    problems: Sequence[str] = ()  # the watch's warnings, newest first

    def on_step(self, step: Step) -> None:
        if step.kind == "warning":
            self.problems = list(dict.fromkeys([step.text, *self.problems]))[:_MOST_PROBLEMS]

    def passing(self, records: Iterable[TakenIn | Alert]) -> Iterator[TakenIn | Alert]:
        """Once a file has been taken in, what was said against it no longer holds."""
        for record in records:
            if record.kind == "indexed":
                self.problems = [problem for problem in self.problems if record.video not in problem]
            yield record
