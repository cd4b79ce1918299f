"""When a recording began, from its tags or its name."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

_IN_NAME = re.compile(
    r"""(?<![0-9]) ((?:19|20)[0-9]{2}) [-_.]? ([01][0-9]) [-_.]? ([0-3][0-9])
    (?:[-_\ T]{0,3} | \ (?:at|um|à|(?P<korean_half>오전|오후))\ )
    ([0-2][0-9] | [0-9](?=[.:])) (?P<gap>[-_.:h])? ([0-5][0-9])
    # Four bare digits after a date are more often a counter than a time.
    (?:[-_.:m]? (?P<second>[0-5][0-9]) (?:[0-9]{3})? | (?(gap)|(?!))) (?![0-9])
    (?:\s? (?P<half>[AP]M) (?![a-z]))?
    (?P<zone> \s? (?:Z|UTC|GMT) (?![a-z]) | (?=\+|-[0-9]{2}:))?
    (?(zone) (?:(?P<hours>[-+](?:1[0-4]|0?[0-9])) (?:[:_]?(?P<minutes>00|30|45))? (?![0-9]))?)""",
    re.IGNORECASE | re.VERBOSE,
)
_NAMED_IN_UTC = ("PXL_", "GMT")  # Pixel phones and Zoom's cloud recordings
_QUARTER_HOUR = 900
_CLOCK_SLACK_SECONDS = 10


def recording_time(name: str, tags: Mapping[str, str], duration: float) -> str | None:
    """ISO 8601, with an offset only where the zone is known.

    Apple's tag wins, since it holds the local time and survives export. The name comes next: it is what
    the camera's own clock said, while `creation_time` is rewritten by editors and is often the end.
    """
    apple = _from_tag(tags.get("com.apple.quicktime.creationdate", ""))
    named, created = _from_name(name), _from_tag(tags.get("creation_time", ""))
    if named and created and created.tzinfo and not named.tzinfo:
        named = named.replace(tzinfo=_zone_between(named, created, duration))
    best = apple or named or created
    return best.replace(microsecond=0).isoformat() if best else None


def _from_tag(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip())
        # Clocks that were never set start from 1904, 1970, or the first midnight of some later year.
        if 1980 < moment.year < 2100 and moment.timetuple()[1:6] != (1, 1, 0, 0, 0):
            return moment
    return None


def _from_name(name: str) -> datetime | None:
    for match in _IN_NAME.finditer(unicodedata.normalize("NFC", name)):
        year, month, day, hour, minute = map(int, match.group(1, 2, 3, 5, 7))
        if half := match["half"] or match["korean_half"]:
            hour = hour % 12 + (12 if half.upper() in ("PM", "오후") else 0)
        zone = UTC if match["zone"] or name.startswith(_NAMED_IN_UTC) else None
        if hours := match["hours"]:
            zone = timezone(timedelta(hours=int(hours), minutes=int(hours[0] + (match["minutes"] or "0"))))
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, int(match["second"] or 0), tzinfo=zone)
    return None


def _zone_between(local: datetime, created: datetime, duration: float) -> timezone | None:
    """The zone in which a tag for the start or the end agrees with the name, if exactly one does."""
    ahead = (local - created.replace(tzinfo=None) + (created.utcoffset() or timedelta())).total_seconds()
    offsets = {
        offset
        for seconds in (ahead, ahead + duration)
        if abs(seconds - (offset := round(seconds / _QUARTER_HOUR) * _QUARTER_HOUR)) <= _CLOCK_SLACK_SECONDS
        and abs(offset) <= 14 * 3600
    }
    # No difference proves nothing: many cameras write local time into a tag that is meant for UTC.
    return timezone(timedelta(seconds=offsets.pop())) if len(offsets) == 1 and 0 not in offsets else None
