"""Dropped files, streamed into the home's `uploads` folder. From then on they are the user's own."""

import filecmp
import re
import shutil
from collections.abc import AsyncIterator
from itertools import count
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import anyio

from vidence.errors import MediaError, StoreError
from vidence.media import probe

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\u202a-\u202e\u2066-\u2069]')
_STEM_BYTES, _SUFFIX_CHARACTERS = 180, 10


def file_name(given: str) -> str:
    """The last part of a name, in a form that the common file systems take."""
    name = Path(PureWindowsPath(_UNSAFE.sub("_", given)).name.strip(". ") or "video")
    return name.stem.encode()[:_STEM_BYTES].decode(errors="ignore") + name.suffix[:_SUFFIX_CHARACTERS]


async def save_upload(folder: Path, name: str, size: int, blocks: AsyncIterator[bytes]) -> Path:
    """The file appears whole or not at all, and only if it is video or sound."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if size > (free := shutil.disk_usage(folder).free):
            raise StoreError(f"{name} is {size / 1e9:.1f} GB and the disk has {free / 1e9:.1f} GB left: free some")
        with TemporaryDirectory(prefix=".arriving-", dir=folder) as arriving:
            path = Path(arriving, file_name(name))
            async with await anyio.open_file(path, "wb") as file:
                async for block in blocks:
                    await file.write(block)
            return await anyio.to_thread.run_sync(_shelve, path, folder)
    except OSError as error:
        raise StoreError(f"cannot save {name} in {folder}: {error.strerror}") from None


def _shelve(arrived: Path, folder: Path) -> Path:
    try:
        probe(arrived)
    except MediaError as error:
        raise MediaError(str(error).replace(str(arrived), arrived.name)) from None
    place, numbers = folder / arrived.name, count(2)
    while True:
        try:
            place.touch(exist_ok=False)  # claims the name, should two uploads want it
        except FileExistsError:
            if filecmp.cmp(arrived, place, shallow=False):
                return place
            place = folder / f"{arrived.stem} ({next(numbers)}){arrived.suffix}"
        else:
            return arrived.replace(place)
