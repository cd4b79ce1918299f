"""When a recording began, from its tags, its name or the folders that its recorder made."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from pathlib import Path

import av

from vidence.base.errors import MediaError
from vidence.base.paths import status_of
from vidence.media.container import opened
from vidence.media.record import Segment

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR, _MONTH_NAME = "(?P<year>(?:19|20)[0-9]{2})", rf"(?<![a-z])(?P<month>{'|'.join(_MONTHS)})[a-z]*"
# The first form that fits is taken. `one`, `two` and `three` are numbers whose order the form does not tell.
_DATES = (
    rf"{_YEAR} [-_./Y]? (?P<month>[01][0-9]) [-_./M]? (?P<day>[0-3][0-9]) D?",
    rf"{_YEAR} [-_./年] (?P<month>[0-9]{{1,2}}) [-_./月] (?P<day>[0-9]{{1,2}}) (?![0-9]) 日?",
    rf"(?P<day>[0-9]{{1,2}}) [-_\ ]? {_MONTH_NAME} [-_\ ]? {_YEAR}",
    rf"{_MONTH_NAME} [-_\ ] (?P<day>[0-9]{{1,2}}) [-_,\ ]{{1,2}} {_YEAR}",
    rf"(?P<one>[0-9]{{1,2}}) [-_.] (?P<two>[0-9]{{1,2}}) [-_.] {_YEAR}",
    rf"(?P<one>[0-3][0-9]) (?P<two>[0-3][0-9]) {_YEAR} (?![0-9])",
    r"(?P<year>[0-9]{2}) - (?P<month>[01][0-9]) / (?P=year) - (?P=month) - (?P<day>[0-3][0-9])",  # Blink's folders
    r"(?P<year>[1-3][0-9]) (?P<month>[01][0-9]) (?P<day>[0-3][0-9]) (?![0-9])",
    r"(?P<one>[0-9]{1,2}) (?P<between>[-.]) (?P<two>[0-9]{1,2}) (?P=between) (?P<three>[0-9]{2}) (?![0-9])",
)
_CLOCK = r"""
    (?P<hour>[0-2][0-9] | [0-9](?=[.:] | [-_][-_0-9]{5}\s?[AP]M)) (?P<gap>[-_.:h])? (?P<minute>[0-5][0-9])
    # Four bare digits after a date are more often a counter than a time.
    (?:[-_.:m]? (?P<second>[0-5][0-9]) (?:\.?[0-9]{3})? | (?(gap)|(?!))) (?![0-9])
    (?:\s? (?P<half>[AP]M) (?![a-z]))?
    (?P<utc> \s? (?:Z|UTC|GMT) (?![a-z]))?
    (?: (?P<hours>[-+](?:1[0-4]|0?[0-9])) (?:(?P<mark>[-:_.])? (?P<minutes>00|30|45))? (?![0-9]))?"""
_JOINT = r"(?P<joint>[-_,\ T]{0,3} | \ (?:at|um|à|(?P<korean_half>오전|오후))\ )"
_FLAGS = re.IGNORECASE | re.VERBOSE
_IN_NAME = [rf"(?<![0-9]) {day} {_JOINT} {_CLOCK}" for day in _DATES]  # compiled when first used, as they are costly
_IN_FOLDERS = [rf"(?<![0-9]) {day} (?:[-_\ T]? (?P<hour>[0-2][0-9]) H? (?=/))? (?![0-9]) [^/]*" for day in _DATES]
_CLOCK_ALONE = re.compile(rf"(?:^|(?<=[_\ ])|(?<=[^0-9]-)) {_CLOCK}", _FLAGS)
_PLAIN_CLOCK = re.compile(r"(?<![0-9.])[0-2][0-9]([-_.:])[0-5][0-9]\1[0-5][0-9](?![0-9]|\.[0-9])|^[0-2][0-9]{5}$")
_PAST_THE_HOUR = re.compile(r"(?P<minute>[0-5][0-9]) (?:[-_.]? (?P<second>[0-5][0-9]) | M ([0-5][0-9]) S .*)?", _FLAGS)
_HOUR = re.compile("[01][0-9]|2[0-3]")
_FOLDER_LEVELS, _FEWEST_DIGITS = 6, 4
_GOPRO_CHAPTER = re.compile(r"(G[HXSP])([0-9]{2})([0-9]{4})", re.IGNORECASE)
_LONGEST_CHAPTER = timedelta(hours=1)
_NAMED_IN_UTC = ("PXL_", "GMT")  # Pixel phones and Zoom's cloud recordings
_QUARTER_HOUR = 900
_CLOCK_SLACK_SECONDS = 10


def recording_time(path: Path, tags: Mapping[str, str], duration: float) -> str | None:
    """ISO 8601, with an offset only where the zone is known.

    Apple's tag wins, since it holds the local time and survives export. The path comes next: it is what
    the camera's own clock said, while `creation_time` is rewritten by editors and is often the end.
    """
    apple = _from_tag(tags.get("com.apple.quicktime.creationdate", ""))
    readings, created = _readings(path.absolute()), _from_tag(tags.get("creation_time", ""))
    best = apple or (_borne_out(readings, created, duration) if readings else created and _of_chapter(path, created))
    return best.replace(microsecond=0).isoformat() if best else None


def time_in_path(path: Path) -> datetime | None:
    """What the recorder's clock read, if the path says so in one way only."""
    readings = _readings(path.absolute())
    return readings[0] if len(readings) == 1 else None


def with_times_replaced(name: str, mark: str) -> str:
    """A file's name with `mark` for each date with a time, and for each time with its seconds."""

    def replaced(match: re.Match[str]) -> str:
        is_counter = match["hours"] and not _is_offset(match)
        return mark + (match.string[match.start("hours") : match.end()] if is_counter else "")

    name = unicodedata.normalize("NFC", name)
    for form in _IN_NAME:
        name = re.sub(form, lambda match: replaced(match) if _days(match) else match[0], name, flags=_FLAGS)
    return _PLAIN_CLOCK.sub(mark, name)


def why_undated(path: Path) -> str | None:
    """For a file with no recording time that looks as if it had one."""
    if len(_readings(path)) > 1:
        return (
            "its date reads in more than one way, as day and month cannot be told apart: "
            "give their order with a pattern, as in `index --recorded-at '%d-%m-%Y %H.%M.%S'`"
        )
    if not all(map(status_of, _earlier_chapters(path))):
        return "its recording time is unknown without its earlier chapters: give it with `index --recorded-at`"
    return None


def _from_tag(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip())
        # Clocks that were never set start from 1904, 1970, or the first midnight of some later year.
        if 1980 < moment.year < 2100 and moment.timetuple()[1:6] != (1, 1, 0, 0, 0):
            return moment
    return None


def _borne_out(readings: list[datetime], created: datetime | None, duration: float) -> datetime | None:
    """The one reading of the path, with what the tag tells of its date and its zone."""
    if len(readings) > 1 and created:
        readings = [one for one in readings if abs(one.date() - created.date()) <= timedelta(1, duration)]
    if len(readings) != 1:
        return None
    (named,) = readings
    if created and created.tzinfo and not named.tzinfo:
        return named.replace(tzinfo=_zone_between(named, created, duration))
    return named


@lru_cache(maxsize=100_000)  # each search asks about every undated file
def _readings(path: Path) -> list[datetime]:
    """Each time that the path may mean."""
    name = unicodedata.normalize("NFC", path.stem)
    folders = "".join(f"/{part}" for part in path.parent.parts[1:][-_FOLDER_LEVELS:]) + "/"
    if sum(map(str.isdigit, folders + name)) < _FEWEST_DIGITS:
        return []
    dated = [match for form in _IN_FOLDERS for match in re.finditer(form, folders, _FLAGS) if _days(match)]
    nearest = max(dated, key=lambda match: match.end(), default=None)
    below = folders[nearest.end() :].strip("/").split("/") if nearest else [""]
    for form in _IN_NAME:
        for match in re.finditer(form, name, _FLAGS):
            # In the folder of its hour, Dahua's 14.02.12-14.02.30 is a start and an end, and holds no date.
            if match.groupdict().get("three") and match["one"] == below[-1]:
                continue
            if (days := _days(match)) and (clock := _clock(match, name.startswith(_NAMED_IN_UTC))):
                return [datetime.combine(day, clock) for day in days]
    if nearest:
        hour = next(filter(_HOUR.fullmatch, [nearest["hour"] or "", below[-1], below[0]]), None)
        # Frigate's are DAY/HOUR/CAMERA/MM.SS.mp4, and always in UTC.
        in_utc = len(below) == 2 and below[0] == hour and bool(re.fullmatch(r"[0-9]{2}\.[0-9]{2}", name))
        if clock := _clock_below(name, hour, in_utc):
            return [datetime.combine(day, clock) for day in _days(nearest)]
    return []


def _days(match: re.Match[str]) -> list[date]:
    parts = match.groupdict()
    one, two, three = parts.get("one"), parts.get("two"), parts.get("three")
    if three:
        orders = [(one, two, three), (three, one, two), (three, two, one)]
    elif one:
        orders = [(parts["year"], one, two), (parts["year"], two, one)]
    else:
        orders = [(parts["year"], parts["month"], parts["day"])]
    return sorted({day for order in orders if (day := _day(*map(str, order)))})


def _day(year: str, month: str, day: str) -> date | None:
    if len(year) < 4 and not 2010 <= 2000 + int(year) <= date.today().year + 1:
        return None  # two digits are taken for a year only if it is a recent one
    with suppress(ValueError):
        number = int(month) if month.isdigit() else _MONTHS.index(month.lower()) + 1
        return date(int(year) + (2000 if len(year) < 4 else 0), number, int(day))
    return None


def _clock(match: re.Match[str], in_utc: bool = False) -> time | None:
    hour, zone = int(match["hour"]), UTC if match["utc"] or in_utc else None
    if half := match["half"] or match.groupdict().get("korean_half"):
        hour = hour % 12 + (12 if half.upper() in ("PM", "오후") else 0)
    if (hours := match["hours"]) and _is_offset(match):
        zone = timezone(timedelta(hours=int(hours), minutes=int(hours[0] + (match["minutes"] or "0"))))
    return time(hour, int(match["minute"]), int(match["second"] or 0), tzinfo=zone) if hour < 24 else None


def _is_offset(match: re.Match[str]) -> bool:
    """After a time, `-0800` may also be a counter or the end of a range."""
    if match["utc"] or match["hours"][0] == "+" or (match["mark"] == ":" and len(match["hours"]) == 3):
        return True
    offset = match["hours"][1:] + (match["minutes"] or "")
    # As `%z` writes it. The end of a range would be written like its start, with seconds.
    is_four_digits = match["minutes"] and not match["mark"]
    is_iso = "t" in (match.groupdict().get("joint") or "").lower()
    is_zone = re.fullmatch("(0[0-9]|1[0-2])00|0[239]30", offset)
    is_range = re.match("[-_.:][0-9]", match.string[match.end() :]) and match["mark"]
    return bool(match["second"] and (is_four_digits or is_iso) and is_zone and not is_range)


def _clock_below(name: str, hour: str | None, in_utc: bool) -> time | None:
    """The time in the name of a file that lies in a day's folder, and perhaps in an hour's."""
    if hour and (past := _PAST_THE_HOUR.fullmatch(name)):
        return time(int(hour), int(past["minute"]), int(past["second"] or past[3] or 0), tzinfo=UTC if in_utc else None)
    for match in _CLOCK_ALONE.finditer(name):
        is_plain = match["gap"] and (match["second"] or match[0] == name)
        # Six bare digits may be a counter, unless they lead the name or the hour's folder bears them out.
        if is_plain or match["hour"] == hour or not (match["gap"] or hour or match.start() or name.startswith("00")):
            return _clock(match)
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


def _earlier_chapters(path: Path) -> Iterator[Path]:
    """GX020042 follows GX010042; on older GoPros, GP010042 follows GOPR0042."""
    if match := _GOPRO_CHAPTER.fullmatch(path.stem):
        kind, chapter, recording = match.groups()
        if kind.upper() == "GP":
            yield path.with_stem(("GOPR" if kind.isupper() else "gopr") + recording)
        yield from (path.with_stem(f"{kind}{number:02}{recording}") for number in range(1, int(chapter)))


def _of_chapter(path: Path, created: datetime) -> datetime | None:
    """A GoPro may tag every chapter of a recording with the time at which the first began."""
    if not (chapters := list(_earlier_chapters(path))):
        return created
    with suppress(MediaError):
        earlier = [_header(chapter) for chapter in chapters]
        if _from_tag(earlier[-1][0].get("creation_time", "")) != created:
            return created
        return created + timedelta(seconds=sum(seconds for _, seconds in earlier))
    with suppress(MediaError, ValueError):
        clock = time.fromisoformat(_header(path)[0].get("timecode", "")[:8])
        ahead = (datetime.combine(created.date(), clock, created.tzinfo) - created) % timedelta(days=1)
        return created + ahead if ahead < _LONGEST_CHAPTER * len(chapters) - timedelta(minutes=1) else None
    return None


def _header(path: Path) -> tuple[dict[str, str], float]:
    """A file's tags, with those of its tracks, and the length that it states."""
    with opened(path, Segment(), decodes=False) as container:
        tags = {name: value for holder in (*container.streams, container) for name, value in holder.metadata.items()}
        return tags, (container.duration or 0) / av.time_base
