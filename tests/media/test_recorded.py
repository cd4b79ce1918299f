import pytest
from support.media import clock, write_video

from vidence.media import probe
from vidence.media.recorded import recording_time


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("VID_20240309_141502", "2024-03-09T14:15:02"),
        ("2024-03-09 14-15-02", "2024-03-09T14:15:02"),
        ("2024_0309_141502_001F", "2024-03-09T14:15:02"),
        ("ch01_20240309141502_20240309143000", "2024-03-09T14:15:02"),
        ("Screen Recording 2024-03-09 at 2.15.02\u202fPM", "2024-03-09T14:15:02"),
        ("Screen Recording 2024-03-09 at 12.15.02 AM", "2024-03-09T00:15:02"),
        ("화면 기록 2024-03-09 오후 2.15.02", "2024-03-09T14:15:02"),
        ("PXL_20240309_141502123", "2024-03-09T14:15:02+00:00"),
        ("GMT20240309-141502_Recording", "2024-03-09T14:15:02+00:00"),
        ("Review-20240309_141502UTC-Meeting Recording", "2024-03-09T14:15:02+00:00"),
        ("yard 2024-03-09T14:15:02+09:00", "2024-03-09T14:15:02+09:00"),
        ("abc-defg-hij (2024-03-09 14_15 GMT-5)", "2024-03-09T14:15:00-05:00"),
        ("yard 2024-03-09 14-15", "2024-03-09T14:15:00"),
        ("2024-03-09_14-15-02-1430", "2024-03-09T14:15:02"),
        ("VID-20240309-WA0012", None),
        ("DJI_20240309_0012", None),
        ("holiday 2024-03-09", None),
        ("20241309_141502", None),
        ("1234520240309141502", None),
    ],
)
def test_the_time_in_a_name(name, expected):
    assert recording_time(name, {}, 60) == expected


@pytest.mark.parametrize(
    ("name", "created", "expected"),
    [
        ("clip", "2024-03-09T05:15:02.000000Z", "2024-03-09T05:15:02+00:00"),
        ("clip", "1970-01-01T00:00:00.000000Z", None),
        ("clip", "last week", None),
        ("20240309_141502", "2024-03-09T05:16:02Z", "2024-03-09T14:15:02+09:00"),
        ("20240309_141502", "2024-03-09T14:15:02Z", "2024-03-09T14:15:02"),
        ("20240309_141502", "2025-01-05T10:00:00Z", "2024-03-09T14:15:02"),
    ],
    ids=["tag", "unset clock", "not a time", "zone from both", "local time in the tag", "edited later"],
)
def test_a_zone_is_given_only_where_it_is_known(name, created, expected):
    assert recording_time(name, {"creation_time": created}, 60) == expected


def test_a_phone_tag_is_read_from_the_file(tmp_path):
    tags = {"com.apple.quicktime.creationdate": "2024-03-09T14:15:02+0900"}
    path = write_video(tmp_path / "a.mov", 1, clock, metadata=tags, options={"movflags": "use_metadata_tags"})
    assert probe(path).recorded_at == "2024-03-09T14:15:02+09:00"
