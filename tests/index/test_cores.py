"""A lone chunk borrows the other cores, and gives what it would on one."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from support.media import RATE, write_video

from demo.sample import footage, say
from vidence.base.settings import Settings
from vidence.index.chunk import Chunk, outcome_of
from vidence.index.cores import Cores
from vidence.index.kind import IndexModels
from vidence.media import probe
from vidence.spans import Span


def test_a_lone_chunk_has_every_core_and_chunks_side_by_side_one_each():
    cores, meeting = Cores(2), threading.Barrier(2, timeout=20)
    with cores.making_a_chunk():
        assert sorted(cores.map(lambda _: meeting.wait(), "ab")) == [0, 1]
        with cores.making_a_chunk():
            assert cores.map(lambda _: threading.get_ident(), "ab") == [threading.get_ident()] * 2


@pytest.mark.models
def test_a_chunk_is_the_same_on_any_number_of_cores(tmp_path):
    lines = {
        1: "We keep the spare keys under the flower pot, beside the back door of the old house.",
        12: "Our train leaves early in the morning, so please be at the station before seven.",
    }
    sound = np.zeros(20 * RATE, np.float32)
    for start, text in lines.items():
        sound[start * RATE :][: len(say(text))] = say(text)
    media = probe(write_video(tmp_path / "talk.mp4", 20, footage, 2, sound))
    chunk = Chunk(media, Span(0, media.duration), ("picture", "speech"))
    one, four = (outcome_of(chunk, IndexModels(Settings(home=tmp_path, threads=count))) for count in (1, 4))
    assert len(one["picture"].series) > 1 and np.array_equal(
        one["picture"].series.vectors, four["picture"].series.vectors
    )
    assert one["speech"].cues == four["speech"].cues
    first, second = one["speech"].cues  # the two were decoded in one batch
    assert "flower pot" in first.text and "station before" in second.text
    assert (first.start, second.start) == pytest.approx(tuple(lines), abs=0.4)


def test_a_spectrogram_does_not_depend_on_the_threads_that_numpy_has():
    program = """
import hashlib, numpy
from vidence.models.spectrum import log_mel
print(hashlib.sha256(log_mel(numpy.random.default_rng(0).normal(size=300_000).astype("f"), 80)).hexdigest())
"""
    runs = ({"OPENBLAS_NUM_THREADS": count} for count in "12")
    assert len({subprocess.check_output([sys.executable, "-c", program], env=os.environ | run) for run in runs}) == 1
