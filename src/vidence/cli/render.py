"""Answers, moments and estimates as people read them."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from shutil import get_terminal_size

import click

from vidence.base import terms
from vidence.base.daytime import format_daytime
from vidence.base.terms import count
from vidence.base.times import format_span, format_time
from vidence.base.types import Answer, Coverage, Estimate, Evidence, Hit
from vidence.cli.terminal import plain, short_path

_COLOURS = {"verified": "green", "partial": "yellow", "look_here": "cyan", "unverified": "yellow", "not_found": "red"}


def _width() -> int:
    return max(60, min(get_terminal_size().columns, 110))


def listed(names: Sequence[str]) -> str:
    return ", ".join(plain(name[:100]) for name in names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")


def show_moments(moments: Sequence[Hit | Evidence], name_files: bool, indent: str = "  ") -> None:
    spans = [format_span(moment.start, moment.end) for moment in moments]
    sources = [terms.SOURCES[moment.source] for moment in moments]
    span_width, source_width = (max(map(len, column), default=0) for column in (spans, sources))
    for moment, span, source in zip(moments, spans, sources, strict=True):
        cells = [click.style(span.ljust(span_width), bold=True), source.ljust(source_width)]
        if isinstance(moment, Hit):
            cells.append(f"{moment.score:.2f}")
        if name_files:
            cells.append(short_path(moment.video))
        if moment.time_of_day:
            cells.append(format_daytime(moment.time_of_day))
        if text := plain(moment.text.replace("\n", " / ")):
            text = text if len(text) <= 160 else f"{text[:159]}…"
            by = f"{plain(moment.speaker)}: " if moment.speaker else ""
            if by and text.startswith(by):  # a hit names each of its speakers itself
                by, text = (by, text.removeprefix(by)) if text.count(": ") == 1 else ("", text)
            cells.append(text if moment.source == "picture" else f"{by}“{text}”")
        if isinstance(moment, Evidence) and moment.verdict in ("unclear", "contradicted"):
            cells.append(click.style(terms.VERDICTS[moment.verdict], fg="yellow"))
        click.echo(indent + "  ".join(cells).rstrip())
        if isinstance(moment, Hit):
            show_moments(moment.also, name_files=False, indent=f"{indent}  + ")


def show_passages(moments: Sequence[Evidence], name_files: bool) -> None:
    """Where the words are the result, they are given whole, under their moment."""
    for moment in moments:
        is_quoted = moment.source != "picture"
        show_moments([replace(moment, text="") if is_quoted else moment], name_files)
        words = f"{moment.speaker}: {moment.text}" if moment.speaker else moment.text
        for line in words.splitlines() if is_quoted else ():
            click.echo(textwrap.fill(plain(line), _width(), initial_indent=" " * 4, subsequent_indent=" " * 6))


def names_files(paths: Sequence[str], coverage: Coverage) -> bool:
    """Moments name their files unless the user named just one."""
    return len(paths) != 1 or any(Path(part.video).name != Path(paths[0]).name for part in coverage.searched)


def show_gaps(coverage: Coverage) -> None:
    for note in terms.coverage_notes(coverage):
        click.secho(plain(note), dim=True)


def show_answer(answer: Answer, paths: Sequence[str] = ()) -> None:
    if answer.read_as:
        click.secho(f"{terms.HEADINGS['read_as']}: {plain(answer.read_as)}", dim=True)
    standing = terms.standing(answer)
    headline, status = terms.headline(answer), terms.STATUSES[standing]
    if len(items := [line for line in map(plain, headline.split("\n")) if line]) > 1:
        lead = "".join(f"- {click.style(item, bold=True)}\n" for item in items)
    else:
        lead = "" if headline == status else f"{click.style(plain(headline), bold=True)}   "
    click.echo(lead + click.style(status, fg=_COLOURS[standing]))
    show = show_passages if standing == "look_here" else show_moments
    show(answer.evidence, names_files(paths, answer.coverage))
    click.echo(textwrap.fill(plain(answer.explanation), _width()))
    if answer.nearest:
        click.echo(f"{terms.HEADINGS['nearest']}:")
        show_moments(answer.nearest, names_files(paths, answer.coverage))
    if answer.region:
        click.secho(f"{terms.HEADINGS['region']}: {terms.region_words(answer.region)}", dim=True)
    show_gaps(answer.coverage)
    place = f"answer {answer.answer_id}" if answer.saved else "not saved"
    click.secho(f"{terms.effort(answer)} · {place}", dim=True)


def show_estimate(estimate: Estimate) -> None:
    price = "an unknown price" if estimate.cost_usd is None else f"${estimate.cost_usd:.2f}"
    time = f", about {format_time(estimate.seconds)} on a small CPU" if estimate.seconds else ""
    click.echo(
        f"At most {count(estimate.model_calls, 'model call')}, {count(estimate.frames, 'frame')} and {price}{time}."
    )
    for note in estimate.notes:
        click.echo(plain(f"{note[:1].upper()}{note[1:].removesuffix('.')}."))
