import click

from vidence.cli import options
from vidence.cli.terminal import emit, plain, short_path
from vidence.daytime import format_daytime
from vidence.times import format_time
from vidence.types import VideoInfo


def show_video(video: VideoInfo) -> None:
    state = "missing" if video.missing else "indexed" if video.complete else "partly indexed"
    recorded = f"  recorded {format_daytime(video.recorded_at)}" if video.recorded_at else ""
    click.echo(f"{format_time(video.duration):>9}  {state:<14}  {short_path(video.video)}{recorded}")
    for warning in video.warnings:
        click.secho(f"{'':27}{plain(warning)}", fg="yellow")


@click.command("list")
@options.json_flag
def command(as_json: bool) -> None:
    """List the videos in the library."""
    videos = options.open_library().list()
    for video in videos:
        emit(video) if as_json else show_video(video)
    if not videos:
        click.echo("The library is empty. Add to it with `vidence index PATH`.", err=True)
