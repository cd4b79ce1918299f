"""What the benchmarks share. They need Linux or macOS."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from resource import struct_rusage


@dataclass(frozen=True)
class Run:
    seconds: float
    core_seconds: float
    peak_mb: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.core_seconds:.1f} core-seconds), peak {self.peak_mb:,.0f} MB"


def peak_mb(usage: struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def timed(*command: object, **variables: str) -> Run:
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), env=os.environ | variables, stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"this failed: {' '.join(process.args)}")
    return Run(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, peak_mb(usage), output)


def vidence(home: Path, *arguments: object) -> Run:
    return timed(sys.executable, "-m", "vidence", *arguments, VIDENCE_HOME=str(home))


def ffmpeg(*arguments: object) -> Run:
    return timed("ffmpeg", "-nostdin", "-v", "error", *arguments)


def store_mb(home: Path) -> float:
    return (home / "library.sqlite").stat().st_size / 1e6
