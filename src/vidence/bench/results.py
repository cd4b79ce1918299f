"""A run's figures, arm by arm and arm against arm, on the questions that every arm has finished."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import mean

from vidence.bench import depths
from vidence.bench.folder import RunFolder
from vidence.bench.items import Item, Record
from vidence.bench.plan import Plan
from vidence.bench.scoring import Mark, Scorer
from vidence.bench.submissions import predictions_of
from vidence.bench.uncertainty import mcnemar, mean_interval, paired_interval, percent, share_interval

_USAGE = ("model_calls", "cached_calls", "frames_seen", "input_tokens", "output_tokens", "seconds")


@dataclass(frozen=True)
class Results:
    plan: Plan
    items: list[Item]  # the finished ones, with their videos' true lengths
    replies: dict[str, dict[str, dict[str, Record]]]  # by arm, task and question

    @classmethod
    def read(cls, plan: Plan, folder: RunFolder) -> "Results":
        saved = {arm.name: {task: folder.replies(arm.name, task) for task in plan.tasks} for arm in plan.arms}
        items = []
        for item in plan.items:
            records = [saved[arm.name][task].get(item.key) for arm, task in plan.turns(item)]
            if records and records[0] and all(records):
                items.append(replace(item, duration=records[0].get("duration") or item.duration))
        replies = {
            arm: {task: {i.key: kept[i.key] for i in items if i.key in kept} for task, kept in tasks.items()}
            for arm, tasks in saved.items()
        }
        return cls(plan, items, replies)

    @property
    def main_task(self) -> str:
        """The one that arms are compared on."""
        return self.plan.tasks[0]

    @property
    def failed(self) -> int:
        records = (r for tasks in self.replies.values() for kept in tasks.values() for r in kept.values())
        return sum("error" in record for record in records)

    @cached_property
    def marks(self) -> dict[str, list[Mark]]:
        scorer, task = Scorer(self.plan.benchmark), self.main_task
        return {
            arm: scorer.marks(
                [item for item in self.items if item.key in tasks[task]],
                predictions_of(tasks[task]),
                judged=task == "open",
            )
            for arm, tasks in self.replies.items()
        }

    @cached_property
    def summary(self) -> Record:
        pairs = itertools.combinations(self.marks, 2)
        return {
            "benchmark": self.plan.benchmark.title,
            "questions": len(self.items),
            "planned": len(self.plan.items),
            "failed": self.failed,
            "missing_videos": list(self.plan.missing),
            "arms": {arm: self._figures(tasks) | _needle_grid(self.marks[arm]) for arm, tasks in self.replies.items()},
            "differences": [self._difference(arm, base) for base, arm in pairs if self.marks[base]],
        }

    def _figures(self, tasks: dict[str, dict[str, Record]]) -> Record:
        predictions = {task: predictions_of(records) for task, records in tasks.items()}
        answered = [record for record in tasks[self.main_task].values() if "usage" in record]
        every = [record for records in tasks.values() for record in records.values()]
        judging = [record.get("judge_usage", {}) for record in every]
        figures = Scorer(self.plan.benchmark).every_figure(self.items, predictions)
        if by_words := sum(record.get("matched_by_words", False) for record in every):
            figures = {name: value for name, value in figures.items() if "judge_" not in name}
        return figures | {
            "matched_by_words": by_words,
            "usage": _mean_usage([record["usage"] for record in answered]),
            "stopped_by_limit": sum(bool(record.get("stopped")) for record in answered),
            "judge_cost_usd": round(math.fsum(usage.get("uncached_cost_usd", 0) for usage in judging), 6),
            "rounds": _rounds(answered),
            "captions_by_depth": depths.by_depth(answered),
        }

    def _difference(self, arm: str, base: str) -> Record:
        pairs = list(zip(self.marks[arm], self.marks[base], strict=True))
        wins = sum(one.right and not other.right for one, other in pairs)
        losses = sum(other.right and not one.right for one, other in pairs)
        gains = [one.iou - other.iou for one, other in pairs if one.item.clues]
        return {
            "arm": arm,
            "minus": base,
            "accuracy": percent([one.right - other.right for one, other in pairs]),
            "accuracy_ci": paired_interval(wins, losses, len(pairs)),
            "wins": wins,
            "losses": losses,
            "p": mcnemar(wins, losses),
            "miou": percent(gains),
            "miou_ci": mean_interval(gains),
        }


def _mean_usage(usages: list[Record]) -> Record:
    if not usages:
        return {}
    means = {name: round(mean(usage[name] for usage in usages), 2) for name in _USAGE}
    return means | {"cost_usd": round(mean(usage["uncached_cost_usd"] for usage in usages), 6)}


def _rounds(records: list[Record]) -> Record:
    """For each loop, how many questions took each number of rounds."""
    used: dict[str, list[int]] = {}
    for record in records:
        for loop, count in record.get("rounds", {}).items():
            used.setdefault(loop, []).append(count)
    return {
        loop: {"mean": round(mean(counts), 2), "questions": dict(sorted(Counter(counts).items()))}
        for loop, counts in used.items()
    }


def _needle_grid(marks: list[Mark]) -> Record:
    """Accuracy by the video's length and then the clip's depth, if this is a needle test."""
    cells: dict[str, dict[str, list[bool]]] = {}
    for mark in sorted(marks, key=lambda mark: mark.item.duration or 0):
        if "needle_depth" in (groups := mark.item.groups):
            row = cells.setdefault(groups["needle_length"][0], {})
            for depth in (groups["needle_depth"][0], "all"):
                row.setdefault(depth, []).append(mark.right)
    grid = {
        length: {
            depth: {"accuracy": percent(right), "accuracy_ci": share_interval(right), "questions": len(right)}
            for depth, right in sorted(row.items())
        }
        for length, row in cells.items()
    }
    return {"needle": grid} if grid else {}
