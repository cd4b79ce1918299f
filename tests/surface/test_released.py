"""A program written against a release keeps working: its surface may grow, and may lose nothing."""

import ast
import re
from pathlib import Path

import pytest

pytest.importorskip("fastapi")
pytest.importorskip("mcp")

from surface.describe import signature, surface


def needs(facts):
    found = filter(None, (re.fullmatch(r"(.*) needs (\[.*\])", fact) for fact in facts))
    return {match[0]: (match[1], set(ast.literal_eval(match[2]))) for match in found}


def lost(released, now):
    """What was needed may have become optional."""
    now = set(now)
    needed = dict(needs(now).values())
    eased = {fact for fact, (name, before) in needs(released).items() if name in needed and needed[name] <= before}
    return [fact for fact in released if fact not in now and fact not in eased]


@pytest.fixture(scope="module")
def today():
    return list(surface())


@pytest.mark.parametrize("release", sorted(Path(__file__).parent.glob("*.txt")), ids=lambda path: path.stem)
def test_every_released_fact_still_holds(release, today):
    assert lost(release.read_text("utf-8").splitlines(), today) == []


@pytest.mark.parametrize(
    ("later", "compatible"),
    [
        (lambda a, b=1, d=0, *, c=2, e=3: None, True),
        (lambda a, b=1, c=2: None, True),
        (lambda a=0, b=1, *, c=2: None, True),
        (lambda a, b, *, c=2: None, False),
        (lambda a, d=0, b=1, *, c=2: None, False),
        (lambda a, b=1, *, c=2, d: None, False),
        (lambda a, b=5, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=1: None, False),
    ],
)
def test_only_additions_pass(later, compatible):
    assert (not lost(list(signature("f", lambda a, b=1, *, c=2: None)), signature("f", later))) == compatible
