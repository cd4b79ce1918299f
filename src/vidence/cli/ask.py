from dataclasses import asdict
from typing import Any

import click

from vidence.cli import options
from vidence.cli.render import show_answer, show_estimate
from vidence.cli.terminal import Watcher, emit, plain


@click.command("ask")
@click.argument("words", nargs=-1, metavar="QUESTION [PATH]...")
@click.option("--choice", "choices", multiple=True, metavar="TEXT", help="An option; repeat it for each.")
@click.option("--strategy", default="auto", metavar="NAME", help="auto, discover, backtrack, verify, uniform or blind.")
@options.set_flag
@options.stretch_flags
@click.option("--batch", metavar="FILE", help="JSON lines of questions, in place of QUESTION.")
@options.json_flag
@options.trace_flag
@options.estimate_flag
@options.model_flags
@options.index_flags
def command(
    words: tuple[str, ...],
    choices: tuple[str, ...],
    strategy: str,
    assignments: tuple[str, ...],
    start: str | None,
    end: str | None,
    batch: str | None,
    as_json: bool,
    trace: bool,
    estimate: bool,
    **settings: Any,
) -> int:
    """Answer a question about videos, sound files, folders or URLs. With no PATH, ask the whole library."""
    if not batch:
        options.check_words(words, "question")
    from vidence import strategies
    from vidence.cli.batch import AskLine, run_batch
    from vidence.library.records import answer_record
    from vidence.library.scope import Scope

    library, chosen = options.open_library(**settings), options.assigned(assignments)
    strategies.options_for(strategy, chosen)  # a bad flag is refused once, not for each line of a batch
    Scope(start=start, end=end)

    def reply(identifier: Any, line: AskLine) -> None:
        request: dict[str, Any] = {
            "choices": line.choices or choices,
            "strategy": strategy,
            "options": chosen,
            "on_step": watcher,
            **line.stretch(start, end),
        }
        label = {"id": identifier} if batch else {}
        if batch and not as_json:
            click.secho(f"\n[{plain(identifier)}] {plain(line.question)}", fg="cyan")
        if estimate:
            expected = library.estimate(line.question, paths, **request)
            emit(label | asdict(expected)) if as_json else show_estimate(expected)
        else:
            answer = library.ask(line.question, paths, **request)
            emit(label | answer_record(answer)) if as_json else show_answer(answer, paths)

    with Watcher(trace) as watcher:
        paths = options.fetched(library, words if batch else words[1:], watcher)
        if batch:
            return run_batch(batch, AskLine, reply, as_json) or watcher.status
        reply(None, AskLine.model_construct(question=words[0]))
        return watcher.status
