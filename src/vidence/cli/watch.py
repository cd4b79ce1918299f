import os
import signal
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn

import click

from vidence.base.daytime import format_daytime
from vidence.base.terms import VERDICTS
from vidence.base.times import format_span, format_time
from vidence.base.types import Step
from vidence.cli import options
from vidence.cli.terminal import Watcher, emit, plain, short_path

if TYPE_CHECKING:
    from vidence import Alert, TakenIn
    from vidence.library import Library

_FLAGS = {
    "alerts": click.option(
        "--alert", "alerts", multiple=True, metavar="PHRASE", help="Say when this is seen, said or shown. Repeatable."
    ),
    "region": options.region_flag,
    "webhook": click.option("--webhook", metavar="URL", help="Post each alert here as JSON. Or set VIDENCE_WEBHOOK."),
    "objects": click.option("--objects", is_flag=True, help="Also track people, vehicles and other things."),
    "recorded_at": click.option(
        "--recorded-at", metavar="PATTERN", help="How paths give the time, as %Y%m%d_%H%M%S, or a shift as +1h."
    ),
    "forget_after": click.option(
        "--forget-after", metavar="AGE", help="Forget a deleted file once it is this old, as 30d."
    ),
    "poll": click.option(
        "--poll", type=float, metavar="SECONDS", help="List the folders this often, as a network mount needs."
    ),
}
watch_flags = options.together(*_FLAGS.values())


def take_orders(settings: dict[str, Any]) -> dict[str, Any]:
    """Take the arguments of `Library.watch` out of a command's settings."""
    orders = {name: settings.pop(name) for name in _FLAGS}
    if orders["alerts"] and orders["webhook"] is None:
        orders["webhook"] = os.environ.get("VIDENCE_WEBHOOK") or None
    return orders


@click.command("watch")
@click.argument("dirs", nargs=-1, metavar="DIR...")
@watch_flags
@click.option("--test-alert", is_flag=True, help="Post one made-up alert to the webhook, and exit. It needs no DIR.")
@options.json_flag
@options.model_flags
@options.index_flags
def command(dirs: tuple[str, ...], test_alert: bool, as_json: bool, **settings: Any) -> None:
    """Keep folders indexed while a recorder writes to them, and raise alerts. It runs until it is stopped.

    It takes in what arrived while it was down, and follows files as they grow.
    """
    orders = take_orders(settings)
    library = options.open_library(**settings)
    if test_alert:
        _send_test_alert(library, orders["webhook"] or os.environ.get("VIDENCE_WEBHOOK"), as_json)
        return
    with Notes() as notes:
        records = library.watch(dirs, **orders, on_step=notes)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        click.echo(f"Watching {', '.join(map(plain, dirs))}. Press Ctrl-C to stop.", err=True)
        with suppress(KeyboardInterrupt):
            show_all(records, as_json)
    leave()


def _send_test_alert(library: "Library", webhook: str | None, as_json: bool) -> None:
    if not webhook:
        raise click.UsageError("Say where the test alert goes, with --webhook URL or VIDENCE_WEBHOOK.")
    alert = library.send_test_alert(webhook)
    if as_json:
        emit(alert)
    else:
        click.echo(f'The webhook took "{alert.phrase}". Check that it reached you: some receivers take any address.')


class Notes(Watcher):
    """For a run of weeks: it remembers no warning, and leaves progress out of a log."""

    def __call__(self, step: Step) -> None:
        if step.kind == "warning":
            self._say(f"warning: {plain(step.text)}")
        elif step.kind == "progress" and sys.stderr.isatty() and threading.current_thread() is threading.main_thread():
            super().__call__(step)


def show_all(records: "Iterable[TakenIn | Alert]", as_json: bool = False) -> None:
    for record in records:
        if as_json:
            emit(record)
        elif record.kind == "indexed":
            length = format_time(record.duration) + (" so far" if record.growing else "")
            click.echo(f"Indexed {short_path(record.video)}  {length}")
            for warning in record.warnings:
                click.echo(f"warning: {short_path(record.video)}: {plain(warning)}", err=True)
        else:
            when = f"  {format_daytime(record.time_of_day, say_unknown=False)}" if record.time_of_day else ""
            where = f"{short_path(record.video)}  {format_span(record.start, record.end)}{when}"
            click.secho(f"Alert: {plain(record.phrase)}", bold=True, nl=False)
            click.echo(f"  {where}  {VERDICTS[record.verdict]}  (vidence show {record.answer_id})")


def leave(status: int = 0) -> NoReturn:
    """A thread may be deep in a model, and the store needs no closing."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)
