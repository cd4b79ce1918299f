"""Screen a question set: which questions need no search, and where in the videos the clues lie."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from vidence.bench.items import Item, Record
from vidence.bench.results import Results
from vidence.bench.tasks import SHUFFLES, applies
from vidence.bench.uncertainty import percent, share_interval
from vidence.spans import Span, merge, total_seconds

PARTS = 10


@dataclass(frozen=True)
class Screened:
    item: Item
    right: dict[str, int]  # by control: in how many shuffles

    @property
    def flags(self) -> list[str]:
        return [arm for arm, count in self.right.items() if count == len(SHUFFLES)]


def screen(results: Results) -> list[Screened]:
    return [
        Screened(
            item,
            {
                arm: sum(tasks[task][item.key].get("choice") == item.letter for task in SHUFFLES)
                for arm, tasks in results.replies.items()
            },
        )
        for item in results.items
        if applies(SHUFFLES[0], item)
    ]


def screening_summary(results: Results) -> Record:
    screened, controls = screen(results), {}
    for arm in results.replies:
        flagged = [arm in each.flags for each in screened]
        controls[arm] = {
            "accuracy": percent([each.right[arm] / len(SHUFFLES) for each in screened]),
            "flagged": sum(flagged),
            "flagged_share": percent(flagged),
            "flagged_share_ci": share_interval(flagged),
        }
    items = [each.item for each in screened]
    return {
        "benchmark": results.plan.benchmark.title,
        "questions": len(screened),
        "planned": len(results.plan.items),
        "failed": results.failed,
        "missing_videos": list(results.plan.missing),
        "shuffles": len(SHUFFLES),
        "chance": percent([1 / len(item.choices) for item in items]),
        "controls": controls,
        "flagged": {each.item.key: each.flags for each in screened if each.flags},
        "right_letters": dict(sorted(Counter(item.letter or "" for item in items).items())),
        "clues": clue_places([item for item in items if item.duration and merge(item.clues)]),
    }


def clue_places(items: list[Item]) -> Record:
    """The share of clues in each tenth of a video. Each question weighs the same, spread over its intervals."""
    if not items:
        return {}
    parts = [Span(part / PARTS, (part + 1) / PARTS) for part in range(PARTS)]
    scaled = [
        [Span(clue.start / item.duration, clue.end / item.duration) for clue in merge(item.clues)]
        for item in items
        if item.duration
    ]
    return {
        "questions": len(items),
        "by_tenth": [
            percent([sum(map(part.overlap, clues)) / total_seconds(clues) for clues in scaled]) for part in parts
        ],
        "median_seconds": round(median(total_seconds(item.clues) for item in items), 1),
        "median_share": percent([median(map(total_seconds, scaled))]),
    }
