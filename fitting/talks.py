"""Turn the scripts in fitting/talks into recordings with questions, for decisions.py.

    python fitting/talks.py OUT_DIR

A script has one turn to a line, as `Speaker: words` or as words alone. Its questions stand beside it in a table, with
the answer (other wordings after a bar), the lines that prove it and any wrong options. All are model-written.
"""

import csv
import json
import re
import sys
import textwrap
import wave
from collections.abc import Iterable
from html import escape
from pathlib import Path

_CUE_CHARACTERS, _CHARACTERS_A_SECOND, _RATE = 80, 14, 1000


def _clock(seconds: float) -> str:
    return f"{int(seconds // 3600):02}:{int(seconds // 60 % 60):02}:{int(seconds % 60 * 1000) / 1000:06.3f}"


def subtitled(turns: Iterable[tuple[str | None, str]], sound: Path, pause: float) -> list[list[float]]:
    """Write a silent sound file with each speaker's words as its subtitles. Returns the turns' times."""
    cues, times, now = ["WEBVTT"], [], 0.5
    for speaker, words in turns:
        start = now
        for text in (cue for part in re.split(r"(?<=[.?!]) ", words) for cue in textwrap.wrap(part, _CUE_CHARACTERS)):
            end = now + max(0.7, len(text) / _CHARACTERS_A_SECOND)
            cues.append(f"{_clock(now)} --> {_clock(end)}\n{f'<v {speaker}>' if speaker else ''}{escape(text, False)}")
            now = end
        times.append([start, now])
        now += pause
    sound.with_suffix(".vtt").write_text("\n\n".join(cues) + "\n", encoding="utf-8")
    with wave.open(str(sound), "wb") as file:
        file.setparams((1, 2, _RATE, 0, "NONE", ""))
        file.writeframes(bytes(2 * round(_RATE * (now + 1))))
    return times


def turn_of(line: str) -> tuple[str | None, str]:
    return re.fullmatch(r"(?:(\w+(?: \w+)?): )?(.*)", line).groups()


def record(script: Path, folder: Path) -> tuple[Path, list[dict]]:
    """The script as a recording, and its questions in CG-Bench's format."""
    said = map(turn_of, script.read_text(encoding="utf-8").splitlines())
    sound = folder / f"{script.stem}.wav"
    pause = 20 if script.stem.startswith("notices") else 0.6  # notices have nothing to do with each other
    turns = subtitled(said, sound, pause)
    with script.with_suffix(".tsv").open(encoding="utf-8") as table:
        return sound, [_question(row, turns) for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)]


def _question(row: dict[str, str], turns: list[list[float]]) -> dict:
    answers, wrong = ([part for part in row[column].split(" | ") if part] for column in ("answer", "options"))
    question = {"question": row["question"], "sub_category": row["kind"]}
    if wrong:
        question["choices"] = sorted(answers[:1] + wrong)
    if answers:
        clues = [turns[int(line) - 1] for line in row["line"].split(",")]
        question |= {"answer": answers[0], "also": answers[1:], "clue_intervals": clues}
    return question


if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for path in sorted(Path(__file__).with_name("talks").glob("*.txt")):
        sound, questions = record(path, out)
        sound.with_suffix(".json").write_text(json.dumps(questions, indent=1), encoding="utf-8")
