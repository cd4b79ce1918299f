"""When a recording began, from its tags or its name."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone

_IN_NAME = re.compile(
    r"(?<![0-9])((?:19|20)[0-9]{2})[-_.]?([01][0-9])[-_.]?([0-3][0-9])(?:[-_ T]{0,3}| at | um | à )"
    r"([0-2][0-9]|[0-9](?=[.:]))[-_.:h ]?([0-5][0-9])[-_.:m ]?([0-5][0-9])(?:[0-9]{3})?(?![0-9])"
    r"(?:\s?([AP]M)(?![a-z])|(Z)(?![a-z]))?",
    re.IGNORECASE,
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
    for match in _IN_NAME.finditer(name):
        year, month, day, hour, minute, second = map(int, match.groups()[:6])
        if half := match[7]:
            hour = hour % 12 + (12 if half.upper() == "PM" else 0)
        zone = timezone(timedelta()) if match[8] or name.startswith(_NAMED_IN_UTC) else None
        with suppress(ValueError):
            return datetime(year, month, day, hour, minute, second, tzinfo=zone)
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
