import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from vidence.base import terms
from vidence.base.errors import InputError
from vidence.base.paths import absolute
from vidence.base.types import Hit, SearchResult, Source, Step
from vidence.cli import options
from vidence.cli.render import names_files, show_gaps, show_moments
from vidence.cli.table import Table
from vidence.cli.terminal import Watcher, emit, plain, short_path
from vidence.spans import Span

if TYPE_CHECKING:
    from vidence.library import Library

_COLUMNS = "video", "start", "end", "time_of_day", "score", "source", "speaker", "text"
_SHORTEST_CLIP_SECONDS = 0.2


@click.command("search")
@click.argument("words", nargs=-1, metavar="PHRASE [PATH]...")
@click.option("--like", metavar="PICTURE", help="Find what looks like this picture. Every argument is then a PATH.")
@click.option("--phrase", metavar="TEXT", help="The words, in place of PHRASE. With --like, a moment must fit both.")
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="How many moments to give (10).")
@click.option("--every", is_flag=True, help="Give each occurrence, checked, in time order.")
@click.option(
    "--source", "sources", multiple=True, type=click.Choice(get_args(Source)), help="Search only this; repeat it."
)
@click.option(
    "--exact", is_flag=True, help="Give each place where these very words are said or written, in time order."
)
@options.region_flag
@options.stretch_flags
@click.option("--clips", type=click.Path(file_okay=False), metavar="DIR", help="Save each hit there as an MP4.")
@click.option("--batch", metavar="FILE", help="JSON lines of phrases, in place of PHRASE.")
@options.json_flag
@options.csv_flag
@options.trace_flag
@options.model_flags
@options.index_flags
def command(
    words: tuple[str, ...],
    like: str | None,
    phrase: str | None,
    top: int,
    every: bool,
    sources: tuple[str, ...],
    exact: bool,
    region: str | None,
    start: str | None,
    end: str | None,
    clips: str | None,
    batch: str | None,
    as_json: bool,
    as_csv: bool,
    trace: bool,
    **settings: Any,
) -> int:
    """Find moments by picture, speech and screen text. With no PATH, search the whole library."""
    options.one_format(as_json, as_csv)
    phrase, named = _phrase_and_paths(words, phrase, like is not None, bool(batch))
    from vidence.cli.batch import SearchLine, run_batch
    from vidence.library.scope import Scope
    from vidence.library.searching import checked_sources
    from vidence.media.stills import read_picture

    checked_sources(sources, exact, like is not None)
    Scope(start=start, end=end, region=region)  # a bad flag is refused once, not for each line of a batch
    picture, folder = None if like is None else read_picture(like), None if clips is None else absolute(clips)
    library = options.open_library(**settings)
    columns = [*_COLUMNS, *(["clip"] if folder else []), "also"]
    table = Table(["id", "query", *columns, "error"] if batch else columns) if as_csv else None

    def reply(identifier: Any, line: SearchLine) -> None:
        files = options.fetched(library, line.paths, watcher) if line.paths else paths
        asked = {"like": picture, "top": top, "every": every, "region": region, **line.stretch(start, end)}
        result = library.search(line.query, files, **asked, source=sources, exact=exact, on_step=watcher)
        record = ({"id": identifier} if batch else {}) | asdict(result)
        if folder:
            for hit, written in zip(result.hits, record["hits"], strict=True):
                written["clip"] = _cut(library, hit, folder, watcher)
        if as_json:
            emit(record)
        elif table:
            table.add(*({"id": identifier, "query": line.query} | _row(hit) for hit in record["hits"]))
        else:
            if batch:
                click.secho(f"\n[{plain(identifier)}] {plain(line.query)}", fg="cyan")
            _show(result, files, every or exact)
            for saved in dict.fromkeys(hit["clip"] for hit in record["hits"] if hit.get("clip")):
                click.secho(f"Wrote {short_path(saved)}", dim=True)

    with Watcher(trace) as watcher:
        paths = options.fetched(library, named, watcher)
        if batch:
            return run_batch(batch, SearchLine, reply, as_json, table) or watcher.status
        reply(None, SearchLine.model_construct(query=phrase))
        return watcher.status


def _phrase_and_paths(words: tuple[str, ...], phrase: str | None, like: bool, batch: bool) -> tuple[str, list[str]]:
    if batch and phrase is not None:
        raise click.UsageError("Give --phrase or --batch, not both.")
    if not (like or batch) and phrase is None:
        options.check_words(words, "phrase")
        return words[0], list(words[1:])
    if like and words and not (os.path.lexists(words[0]) or {".", "/", "\\"} & set(words[0])):
        raise click.UsageError(f"There is no file {words[0][:60]!r}: with --like, give words after --phrase.")
    return phrase or "", list(words)


def _show(result: SearchResult, paths: list[str], every: bool) -> None:
    show_moments(result.hits, names_files(paths, result.coverage), indent="")
    if every or not result.hits:
        click.secho(f"{terms.count(len(result.hits), 'occurrence')} · {terms.searched(result.coverage)}", dim=True)
    show_gaps(result.coverage)


def _cut(library: "Library", hit: Hit, folder: Path, watcher: Watcher) -> str | None:
    """None, with a warning, where the clip cannot be made."""
    from vidence.library.records import clip_name

    span = Span(hit.start, hit.end)
    span = span.padded(max(0, _SHORTEST_CLIP_SECONDS - span.seconds) / 2)
    out = folder / clip_name(Path(hit.video), float(hit.start), float(hit.end))
    try:
        return str(library.clip(hit.video, max(span.start, 0), span.end, out, on_step=watcher))
    except InputError as error:
        watcher(Step("warning", str(error), data={"failed": True}))
        return None


def _row(hit: dict[str, Any]) -> dict[str, Any]:
    return hit | {"also": [f"{other['source']}: {other['text']}".removesuffix(": ") for other in hit["also"]]}
