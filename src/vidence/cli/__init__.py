"""The command line. Each command is a module with a `command`, imported only when it is run."""

import gc
import io
import os
import sys
import warnings
from difflib import get_close_matches
from importlib import import_module

import click

from vidence import __version__
from vidence.base.errors import InputError, VidenceError

_OBJECTS_A_COLLECTION = 50_000  # imports make many that last, and looking them over costs a tenth of a start
# Name, module and summary. The summaries are here so that `--help` imports none of the commands.
COMMANDS = {
    "ask": ("ask", "Answer a question, and show the moments that prove it."),
    "search": ("search", "Find the moments that match a phrase or a picture."),
    "events": ("events", "List who and what came into view, and when."),
    "index": ("index", "Index videos ahead of any question."),
    "watch": ("watch", "Keep folders indexed as a recorder writes, and raise alerts."),
    "overview": ("overview", "Say what a stretch holds, with a sheet of its pictures."),
    "outline": ("outline", "List a video's chapters."),
    "notes": ("notes", "Write a recording up, every line with its moment."),
    "transcript": ("transcript", "Print what is said."),
    "speakers": ("speakers", "List who speaks, and name them."),
    "frames": ("frames", "Save frames as PNG files, or read the text in them."),
    "clip": ("clip", "Save a stretch as an MP4 file."),
    "list": ("listing", "List the videos in the library."),
    "remove": ("remove", "Forget videos. Their files are not touched."),
    "show": ("show", "Show a saved answer, or list them."),
    "export": ("export", "Write an answer and its evidence to a zip file."),
    "check": ("check", "Confirm that an exported zip file is intact."),
    "setup": ("setup", "Find, try and save a chat model."),
    "doctor": ("doctor", "Say what will run where, and try a chat model."),
    "serve": ("serve", "Open a page to ask, search and watch the evidence in."),
    "mcp": ("mcp", "Lend an agent the library's tools, over stdio."),
    "eval": ("evaluate", "Run a benchmark, or your own questions."),
    "score": ("score", "Score predictions against a benchmark."),
    "needle": ("needle", "Plant clips in long videos, and see which are found."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if not ctx.resilient_parsing and (near := get_close_matches(cmd_name[:40], COMMANDS, 1)):
                ctx.fail(f"No such command {cmd_name[:40]!r}. Did you mean {near[0]!r}?")
            return None
        command: click.Command = import_module(f"{__name__}.{COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="vidence")
def vidence() -> None:
    """Ask hours of video a question, and see the moments that prove the answer."""


def run(arguments: list[str] | None = None) -> int:
    """The exit status: 0 done, 2 bad usage or input, 130 interrupted, 1 anything else."""
    from vidence.cli.terminal import complain

    try:
        return int(vidence.main(arguments, "vidence", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        complain(error.format_message() + (f" See `{context.command_path} --help`." if context else ""))
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        complain("interrupted. What was finished is kept: run the command again to carry on")
        return 130
    except VidenceError as error:
        complain(str(error))
        return 2 if isinstance(error, InputError) else 1
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    warnings.filterwarnings("ignore", module=r"PIL\.")  # a picture is either used, or refused in our own words
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    status = run()
    if status == 130:  # a thread may be deep in a model, and the store needs no closing
        sys.stdout.flush()
        os._exit(status)
    gc.freeze()  # or the interpreter would go through every object once more before it leaves
    sys.exit(status)
