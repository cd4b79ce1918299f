import json

import pytest
from support.bench import looking_model, write_benchmark
from support.library import scripted_library

from vidence import cli
from vidence.cli import options
from vidence.library.api import core_of


class Terminal:
    """Runs the command line in this process, with `model` behind every spec but those in `others`."""

    def __init__(self, capsys):
        self.model, self.others, self._capsys = looking_model(), {}, capsys

    def __call__(self, *words, status=0):
        code = cli.run([str(word) for word in words])
        self.out, self.err = self._capsys.readouterr()
        assert code == status, self.err
        return json.loads(self.out) if "--json" in words and self.out else None


@pytest.fixture
def vidence(tmp_path, monkeypatch, capsys):
    terminal = Terminal(capsys)

    def open_library(**settings):
        library = scripted_library(tmp_path / "home", terminal.model, **settings)
        core_of(library).backends.update(terminal.others)
        return library

    monkeypatch.setattr(options, "open_library", open_library)
    return terminal


@pytest.fixture
def questions(tmp_path):
    (tmp_path / "set").mkdir()
    return write_benchmark(tmp_path / "set")


@pytest.fixture
def evaluate(vidence, questions, tmp_path):
    """`eval` on the small benchmark, with the uniform control at four frames."""

    def run(*words, out="run", status=0):
        fixed = ("--strategy", "uniform", "--set", "frames=4", "--no-check", "--json", "--out", tmp_path / out)
        return vidence("eval", "cgbench", questions, *fixed, *words, status=status)

    return run
