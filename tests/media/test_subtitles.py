import unicodedata
from dataclasses import replace
from fractions import Fraction

import av
import pytest
from av.stream import Disposition
from hypothesis import given, settings
from hypothesis import strategies as st

from vidence import limits
from vidence.errors import InputError
from vidence.media import embedded_subtitles, find_subtitles, format_cues, probe, read_subtitles
from vidence.media.cues import clean_cues
from vidence.types import Cue

CUES = [Cue(1, 4, "The café opens"), Cue(4, 9.25, "a red van, at 9:30"), Cue(69, 73, "42")]
SRT = """1
00:00:01,000 --> 00:00:04,000
The <i>café</i> opens

2
00:00:04,000 --> 00:00:09,250
{\\an8}a red van,
at 9:30

3
00:01:09,000 --> 00:01:13,000
42
"""
VTT = """WEBVTT - a title

STYLE
::cue { color: red }

opening
00:01.000 --> 00:04.000 align:start
The <c.loud>caf&eacute;</c> opens

NOTE not said

empty
00:04.000 --> 00:04.000

second
00:04.000 --> 00:09.250
a red<00:05.000> van,&nbsp;at 9:30

01:09.000 --> 01:13.000
42
"""
ASS = r"""[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:01:09.00,0:01:13.00,Default,,0,0,0,,42
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,not said
Dialogue: 0,0:00:01.00,0:00:04.00,Default,,0,0,0,,The {\i1}café{\i0}{a remark} opens
Dialogue: 1,0:00:01.00,0:00:04.00,Shadow,,0,0,0,,The café opens
Dialogue: 0,0:00:02.00,0:00:03.00,Sign,,0,0,0,,{\p1}m 0 0 l 100 0{\p0}
Dialogue: 0,0:00:04.00,0:00:09.25,Default,,0,0,0,,a red van,\Nat\h9:30
"""
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("subtitles") / "talk.txt"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_subtitles(path)

    return read


def vtt(*texts):
    blocks = (f"{n + 1}\n00:00:{n:02}.000 --> 00:00:{n + 1:02}.000\n{text}\n" for n, text in enumerate(texts))
    return "\n".join(["WEBVTT\n", *blocks])


WAYS_TO_SAVE = {
    "utf-8": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r"),
    "converted twice": lambda text: text.replace("\n", "\r\r\n"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no bom": lambda text: text.encode("utf-16-le"),
    "windows": lambda text: text.encode("cp1252"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "padded": lambda text: f"\n\n{text}\n\n\n",
    "no last line break": str.rstrip,
}


@pytest.mark.parametrize("save", WAYS_TO_SAVE.values(), ids=WAYS_TO_SAVE)
@pytest.mark.parametrize("text", [SRT, VTT, ASS], ids=["srt", "vtt", "ass"])
def test_every_way_of_saving_reads_alike(read, text, save):
    assert read(save(text)) == CUES


@pytest.mark.parametrize(
    "text",
    [
        SRT.replace("\n\n", "\n"),
        SRT.replace("\n", "\n\n"),
        SRT.replace("\n", "  \n"),
        SRT.replace(",000", ".0").replace(" --> ", "->"),
        SRT.replace("\n2\n", "\n").replace("\n3\n", "\n").removeprefix("1\n"),
        SRT + "\n\ufeff" + SRT,
    ],
    ids=["no blank lines", "double spaced", "trailing spaces", "loose times", "no numbers", "joined"],
)
def test_typed_srt_reads_alike(read, text):
    assert read(text) == CUES


def test_a_number_that_is_said_is_kept(read):
    assert [cue.text for cue in read("0:01 --> 0:02\n42\n\n0:02 --> 0:03\nRight\n")] == ["42", "Right"]
    assert [cue.text for cue in read(vtt("42", "7"))] == ["42", "7"]


@pytest.mark.parametrize(
    ("line", "encoding"),
    [
        ("오늘 회의를 시작하겠습니다", "cp949"),
        ("こんにちは、会議を始めます", "cp932"),
        ("大家好，我们开始开会", "gb18030"),
        ("Сегодня хорошая погода", "cp1251"),
        ("Dzień dobry państwu, proszę usiąść", "cp1250"),
        ("Où est la fenêtre ? À côté, très près", "cp1252"),
        ("The café opens Taë Mésî-Daçfäsü ♪", "utf-8"),
    ],
)
def test_older_encodings(read, line, encoding):
    assert [cue.text for cue in read(vtt(line, line, line).encode(encoding))] == [line] * 3


@pytest.mark.parametrize(
    "texts",
    [
        [
            "<v Kim, Minji (Guest)>Hello</v>",
            "<v.loud José da Silva>Note: late</v>",
            "<v Kim, Minji (Guest)>Bye",
        ],
        ["Kim, Minji (Guest): Hello", "José da Silva: Note: late", "Kim, Minji (Guest): Bye"],
        ["(Kim, Minji (Guest))\nHello\n-\n(José da Silva)\nNote: late", "(Kim, Minji (Guest))\nBye"],
    ],
    ids=["voice tags", "prefixes", "headings"],
)
def test_speakers_of_meetings_are_kept(read, texts):
    kim = "Kim, Minji (Guest)"
    said = [(cue.speaker, cue.text) for cue in read(vtt(*texts))]
    assert said == [(kim, "Hello"), ("José da Silva", "Note: late"), (kim, "Bye")]


def test_ordinary_words_are_neither_speakers_nor_markup_nor_repeats(read):
    texts = ["Warning: wet floor", "No.", "No.", "if x < y and y > z", "<unknown> R&D", "(sighs)"]
    assert [(cue.speaker, cue.text) for cue in read(vtt(*texts))] == [(None, text) for text in texts]


def test_rolling_captions_give_each_line_once(read):
    cues = read(vtt(" \none", "one\ntwo", "two\nthree", "three"))
    assert cues == [Cue(0, 1, "one"), Cue(1, 2, "two"), Cue(2, 4, "three")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("Just some notes\n", "holds no subtitles"),
        (bytes(range(256)), "holds no subtitles"),
        (SRT.replace("00:00:09,250", "soon"), "line 6"),
        (ASS.replace("0:00:04.00,0:00:09.25", "4,9"), "line 11"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "vast.srt").open("wb") as file:
        file.truncate(limits.SUBTITLE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 50 MB"):
        read_subtitles(tmp_path / "vast.srt")


@pytest.mark.parametrize(
    ("beside", "found"),
    [
        (["Talk [1].SRT"], "Talk [1].SRT"),
        (["talk [1].de.srt", "talk [1].en-US.vtt"], "talk [1].en-US.vtt"),
        (["talk [1].en.srt", "talk [1].vtt"], "talk [1].vtt"),
        (["talk [1].srt", "talk [1].mp4.ass"], "talk [1].mp4.ass"),
        (["talk [1].transcript.vtt"], "talk [1].transcript.vtt"),
        (["talk [1].de.mp4", "talk [1].de.srt"], None),
        (["talk [1].part2.srt", "talk [1]2.srt", "talk [1].en.forced.srt", "talk [1].mov.srt"], None),
    ],
)
def test_the_file_beside_a_video(tmp_path, beside, found):
    for name in beside:
        (tmp_path / name).touch()
    assert find_subtitles(tmp_path / "talk [1].mp4") == (found and tmp_path / found)


def with_tracks(path, video, *tracks):
    """A copy of the video with each (subtitle file, disposition) as a track."""
    with av.open(path, "w") as out:
        sources = [av.open(source) for source in (video, *(file for file, _ in tracks))]
        copies = [out.add_stream_from_template(source.streams[0]) for source in sources]
        for copy, (_, disposition) in zip(copies[1:], tracks, strict=True):
            copy.disposition = disposition
        for source, copy in zip(sources, copies, strict=True):
            with source:
                for packet in source.demux(source.streams[0]):
                    if packet.size:
                        packet.stream = copy
                        out.mux(packet)
    return probe(path)


@pytest.mark.parametrize(("name", "text"), [("a.srt", SRT), ("a.vtt", VTT), ("a.ass", ASS)], ids=["srt", "vtt", "ass"])
def test_a_track_inside_the_video(tmp_path, plain, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    (tmp_path / "signs.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nEXIT\n")
    forced = (tmp_path / "signs.srt", Disposition.forced | Disposition.default)
    media = with_tracks(tmp_path / "film.mkv", plain, forced, (tmp_path / name, Disposition(0)))
    assert (media.has_subtitles, media.warnings) == (True, ())
    assert embedded_subtitles(media) == CUES
    assert embedded_subtitles(probe(plain)) == []


def test_a_track_inside_an_mp4(tmp_path, plain):
    with av.open(plain) as source, av.open(tmp_path / "film.mp4", "w") as out:
        picture, text = out.add_stream_from_template(source.streams.video[0]), out.add_mux_stream("mov_text")
        text.time_base = Fraction(1, 1000)
        for packet in source.demux(video=0):
            if packet.size:
                packet.stream = picture
                out.mux(packet)
        line = "The café\nopens".encode()
        packet = av.Packet(len(line).to_bytes(2, "big") + line)
        packet.stream, packet.time_base = text, Fraction(1, 1000)
        packet.pts, packet.dts, packet.duration = 1000, 1000, 3000
        out.mux(packet)
    assert embedded_subtitles(probe(tmp_path / "film.mp4")) == CUES[:1]


def test_transcript_formats():
    cues = [Cue(3661.5, 3662, "a <b> & c", "Ann")]
    assert format_cues(cues, "text") == "[1:01:01] Ann: a <b> & c\n"
    assert format_cues(cues, "srt") == "1\n01:01:01,500 --> 01:01:02,000\nAnn: a <b> & c\n"
    assert format_cues(cues, "vtt").endswith("01:01:02.000\n<v Ann>a &lt;b&gt; &amp; c\n")
    with pytest.raises(InputError, match="choose text, srt or vtt"):
        format_cues(cues, "doc")


PIECES = [
    "<i>",
    "</i>",
    "<v Ann>",
    "</v>",
    "{\\b1}",
    "\\N",
    "\n",
    " ",
    "&amp;",
    "&#0;",
    "&#27;",
    "<",
    ">",
    "{",
]
PIECES += ["Bob: ", "(Cy)", "-", "word", "말", "7", "\x00", "\x1b", "\ufeff", "\r"]
marked_up = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)
times = st.integers(0, 20).map(lambda half: half / 2)


@seeded
@given(st.lists(st.builds(Cue, times, times, marked_up), max_size=8))
def test_clean_cues_are_ordered_plain_lines(cues):
    clean = clean_cues(cues)
    assert [cue.start for cue in clean] == sorted(cue.start for cue in clean)
    for cue in clean:
        assert cue.start <= cue.end
        assert cue.text == " ".join(cue.text.split()) != ""
        assert (cue.text + (cue.speaker or "")).isprintable()
    assert any("word" in cue.text for cue in cues) == any("word" in f"{c.speaker}{c.text}" for c in clean)


@seeded
@given(st.lists(st.sampled_from([*PIECES, *(SRT + VTT + ASS).splitlines(keepends=True)]), max_size=30))
def test_any_text_is_read_or_refused_in_one_line(read, pieces):
    try:
        cues = read("".join(pieces))
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert all(0 <= cue.start <= cue.end and cue.text for cue in cues)


words = st.lists(st.sampled_from(["a", "<b>", "&amp;", "-->", "12", "말", "é"]), min_size=1).map(" ".join)


@seeded
@given(st.lists(st.builds(Cue, st.just(0), st.integers(1, 8), words, st.none() | words), min_size=1))
def test_written_vtt_reads_back(read, cues):
    cues = [replace(cue, start=n * 2.0, end=n * 2 + cue.end / 8) for n, cue in enumerate(cues)]
    assert read(format_cues(cues, "vtt")) == cues
