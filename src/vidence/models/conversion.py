"""Convert a model once, into sealed folders in our own cache. Weights that were downloaded for this are not kept."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from vidence.base.errors import ModelError
from vidence.models import hub
from vidence.models.hardware import has_torch
from vidence.models.pins import PINS
from vidence.models.seal import is_whole, seal, unseal

EXPLAINED = 3  # the builder's exit status where the last line of stderr is for the user
# All that is made of one model, each with the `MODULE:FUNCTION` that builds it from the maker's folder into an empty
# one. A part's name changes whenever what it holds does.
Parts = Mapping[str, str]

TABLES = "tables-1"


def converted(name: str, part: str, parts: Parts) -> Path:
    """The folder of one part. If it has been damaged since it was made, it is made again.

    Where the maker's files are on disk, they stay, and serve as the `TABLES`.
    """
    known = hub.described(name)
    if known and is_whole(folder := _folder(name, known.revision, part)):
        return folder
    if not (source := hub.located(name)):
        return from_download(name, hub.describe(name).revision, part, parts, partial(hub.download_to, name))
    if part == TABLES:
        return source
    target = hub.place(name, *hub.edition(source), ending=f"-{part}")
    if not is_whole(target):
        with _alone(name, target):
            _build(name, parts[part], source, target)
    return target


def from_download(name: str, revision: str, part: str, parts: Parts, download: Callable[[Path], None]) -> Path:
    """Every part is made at once, so that the download can go. After a failure it stays, for the next try."""
    target, original = _folder(name, revision, part), _folder(name, revision, "original")
    if not is_whole(target):
        with _alone(name, original):
            if not is_whole(target):
                download(original)
                for each, build in parts.items():
                    _build(name, build, original, _folder(name, revision, each))
                shutil.rmtree(original, ignore_errors=True)
    return target


def is_here(name: str, revision: str | None = None) -> bool:
    """Whether a model can be used with no download."""
    known = hub.described(name)
    parts = _folder(name, revision or (known.revision if known else ""), "*")
    return bool(hub.on_disk(name)) or any(is_whole(folder) for folder in parts.parent.glob(parts.name))


def unloadable(folder: Path, error: Exception) -> ModelError:
    """The error for a converted model that will not load. If it is damaged in a way that no stamp shows, it goes."""
    if is_whole(folder, reading=True):
        return ModelError(f"cannot load the model in {folder}: {' '.join(str(error).split())[:200]}")
    with suppress(OSError):
        unseal(folder)
    return ModelError(f"the model in {folder} is damaged: run this again, and it is built anew")


def _folder(name: str, revision: str, part: str) -> Path:
    return hub.place(name, revision, ending=f"-{part}")


@contextmanager
def _alone(name: str, folder: Path) -> Iterator[None]:
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            yield
    except OSError as error:
        raise ModelError(f"cannot prepare the model {name} in {folder.parent}: {error.strerror}") from None


def _build(name: str, build: str, source: Path, target: Path) -> None:
    """In a process of its own, which gives the memory back."""
    if is_whole(target):
        return
    unfinished = target.with_name(f"{target.name}.part")
    for folder in (target, unfinished):
        shutil.rmtree(folder, ignore_errors=True)
    unfinished.mkdir()
    # The tests hold the defaults to their originals. Any other model is tried here, if its original can be run.
    trial = ["--trial"] if name not in PINS and has_torch() else []
    program = [sys.executable, "-P", "-m", "vidence.models.building", build]
    hub.report(f"Preparing {name}, once", 0, 1)
    try:
        done = subprocess.run(
            [*program, source, unfinished, *trial],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        cause = done.stderr.strip().rpartition("\n")[2]
        if done.returncode == EXPLAINED:
            raise ModelError(f"cannot prepare the model {name}: {cause}")
        if done.returncode:
            cause = cause[:200] or "out of memory?"
            raise ModelError(f"cannot prepare the model {name}: is it whole, and of the right kind? ({cause})")
        seal(unfinished)
        unfinished.rename(target)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
    hub.report(f"Preparing {name}, once", 1, 1)
