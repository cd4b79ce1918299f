import click

from vidence.cli import options
from vidence.cli.terminal import complain, emit, short_path
from vidence.errors import InputError


@click.command("remove")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.json_flag
def command(paths: tuple[str, ...], as_json: bool) -> int:
    """Forget videos, with their index, captions, replies and answers. Your files are not touched."""
    library, status = options.open_library(), 0
    for path in paths:
        try:
            for video in library.remove(path):
                emit({"video": video, "removed": True}) if as_json else click.echo(f"Forgot {short_path(video)}")
        except InputError as error:
            complain(str(error))
            status = 2
    return status
