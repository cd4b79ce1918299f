import ipaddress
import logging
import secrets
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import click

from vidence.base.errors import InputError, VidenceError
from vidence.base.paths import absolute
from vidence.base.types import Step
from vidence.cli import options
from vidence.cli.terminal import complain
from vidence.cli.watch import Notes, leave, show_all, take_orders, watch_flags

if TYPE_CHECKING:
    from uvicorn import Server

    from vidence import Alert, TakenIn


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, metavar="N", help="8765; 0 takes a free one.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="127.0.0.1; 0.0.0.0 admits other machines.")
@click.option("--open/--no-open", "opens", default=None, help="Open the page in a browser (the default at a terminal).")
@click.option("--strategy", default="auto", metavar="NAME", help="How the page's questions are answered (auto).")
@click.option("--watch", "dirs", multiple=True, metavar="DIR", help="Keep this folder indexed, as `watch` does.")
@watch_flags
@options.model_flags
@options.index_flags
def command(port: int, host: str, opens: bool | None, strategy: str, dirs: tuple[str, ...], **settings: Any) -> None:
    """Open a page to add videos, search them, ask questions and watch the evidence.

    The printed link carries a token, and works again after a restart. VIDENCE_TOKEN sets your own.
    """
    import uvicorn

    from vidence.answering import strategies
    from vidence.library.browsing import Browser
    from vidence.web.app import create_app
    from vidence.web.tokens import token_of
    from vidence.web.watching import WatchReport

    strategies.load(strategy)
    orders, stop, failed = take_orders(settings), threading.Event(), threading.Event()
    if not dirs and any(orders.values()):
        raise click.UsageError("Name the folder that this is for, with --watch DIR.")
    library = options.open_library(**settings)
    library.list()  # a store that cannot be opened is reported here, once
    notes, report = Notes(), WatchReport([str(absolute(folder)) for folder in dirs], orders["alerts"])

    def on_step(step: Step) -> None:
        notes(step)
        report.on_step(step)

    records = report.passing(library.watch(dirs, **orders, on_step=on_step, stop=stop)) if dirs else ()
    with _listen(host, port) as listener:
        address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        token, ticket = token_of(Browser(library).home), None
        name = f"[{address}]" if address.version == 6 else str(address)
        link = f"http://{socket.gethostname() if address.is_unspecified else name}:{port}/"
        click.echo(f"The page is at {link}?{urlencode({'token': token})}")
        click.echo("Press Ctrl-C to stop.", err=True)
        if sys.stdout.isatty() if opens is None else opens:
            ticket = secrets.token_urlsafe(24)
            threading.Thread(target=webbrowser.open, args=[f"{link}?token={ticket}"], daemon=True).start()
        app = create_app(library, token, strategy, ticket, report)
        # A paused player holds its connection open. Ctrl-C cuts it off, and that is no error to report.
        config = uvicorn.Config(app, log_level="warning", ws="none", lifespan="off", timeout_graceful_shutdown=1)
        server = uvicorn.Server(config)
        logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
        watching = threading.Thread(target=_watch, args=(records, server, failed), daemon=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):  # uvicorn raises it once it has shut down
            watching.start()
            server.run([listener])
        with suppress(KeyboardInterrupt):
            stop.set()
            app.state.jobs.close()
            watching.join(2)
    leave(int(failed.is_set()))


def _watch(records: "Iterable[TakenIn | Alert]", server: "Server", failed: threading.Event) -> None:
    """A page that looks alive while nothing is watched would be worse than none."""
    try:
        show_all(records)
    except Exception as error:
        if isinstance(error, VidenceError | OSError):
            complain(str(error))
        else:
            logging.getLogger(__name__).exception("the watch failed")
        failed.set()
        server.should_exit = True


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"cannot listen on {host}, port {port} ({cause}): try another --port or --host") from None
