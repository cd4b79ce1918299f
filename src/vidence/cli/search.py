from dataclasses import asdict
from typing import Any

import click

from vidence.cli import options
from vidence.cli.render import count, coverage_line, names_files, show_gaps, show_moments
from vidence.cli.terminal import Watcher, emit, plain


@click.command("search")
@click.argument("words", nargs=-1, metavar="PHRASE [PATH]...")
@click.option("--top", type=click.IntRange(1), default=10, metavar="N", help="How many moments to give (10).")
@click.option("--every", is_flag=True, help="Give each occurrence, checked, in time order.")
@options.stretch_flags
@click.option("--batch", metavar="FILE", help="JSON lines of phrases, in place of PHRASE.")
@options.json_flag
@options.trace_flag
@options.model_flags
@options.index_flags
def command(
    words: tuple[str, ...],
    top: int,
    every: bool,
    start: str | None,
    end: str | None,
    batch: str | None,
    as_json: bool,
    trace: bool,
    **settings: Any,
) -> int:
    """Find moments by picture, speech and screen text. With no PATH, search the whole library."""
    if not batch:
        options.check_words(words, "phrase")
    from vidence.cli.batch import SearchLine, run_batch
    from vidence.library.scope import Scope

    Scope(start=start, end=end)  # a bad flag is refused once, not for each line of a batch
    library = options.open_library(**settings)

    def reply(identifier: Any, line: SearchLine) -> None:
        result = library.search(line.query, paths, top=top, every=every, **line.stretch(start, end), on_step=watcher)
        if as_json:
            emit(({"id": identifier} if batch else {}) | asdict(result))
            return
        if batch:
            click.secho(f"\n[{plain(identifier)}] {plain(line.query)}", fg="cyan")
        show_moments(result.hits, names_files(paths, result.coverage), indent="")
        if every or not result.hits:
            click.secho(f"{count(len(result.hits), 'occurrence')} · {coverage_line(result.coverage)}", dim=True)
        show_gaps(result.coverage)

    with Watcher(trace) as watcher:
        paths = options.fetched(library, words if batch else words[1:], watcher)
        if batch:
            return run_batch(batch, SearchLine, reply, as_json) or watcher.status
        reply(None, SearchLine.model_construct(query=words[0]))
        return watcher.status
