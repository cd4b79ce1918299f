"""Where the local models run, and in which number format."""

import platform
import shutil
import sys
from functools import cache
from pathlib import Path

from vidence.errors import InputError
from vidence.settings import Settings


def _may_have_gpu() -> bool:
    """A cheap look first: asking torch costs seconds of import."""
    apple_silicon = sys.platform == "darwin" and platform.machine() == "arm64"
    return apple_silicon or Path("/dev/nvidiactl").exists() or shutil.which("nvidia-smi") is not None


@cache
def choose_device(wanted: str) -> str:
    """`cpu`, `mps`, `cuda` or `cuda:N`."""
    if wanted == "cpu" or (wanted == "auto" and not _may_have_gpu()):
        return "cpu"
    import torch

    present = [f"cuda:{number}" for number in range(torch.cuda.device_count())]
    present = (["cuda"] if present else []) + present + (["mps"] if torch.backends.mps.is_available() else [])
    if wanted == "auto":
        return present[0] if present else "cpu"
    if wanted not in present:
        raise InputError(f"there is no device {wanted!r} here: choose from {', '.join(['cpu', *present])}")
    return wanted


def choose_precision(settings: Settings, device: str) -> str:
    """Half precision on a GPU. On a CPU int8, which beats bfloat16 even where both are native."""
    if settings.precision == "auto":
        return "int8" if device == "cpu" else "float16"
    if settings.precision == "int8" and device != "cpu":
        raise InputError("int8 runs on the CPU only: add --device cpu, or leave the precision at auto")
    return settings.precision
