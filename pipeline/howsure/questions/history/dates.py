"""Dates in cells and in files' names, as points in time."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal

DateStyle = Literal["day first", "month first", "year first"]
DATE_STYLES: tuple[DateStyle, ...] = ("day first", "month first", "year first")
#: A time, and the nanoseconds that `datetime` drops.
Instant = tuple[datetime, int]

#: With the year first or the month in words, so that day and month cannot be confused.
_CLEAR = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?([T ].*)?|(?=.*\b[A-Za-z]{3,9}\b)(?=.*\b\d{4}\b).* .* .*|\d\d?-[A-Za-z]{3,9}-\d{4}.*"
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d),?([T ].*)?")
_PAST_MICROSECONDS = re.compile(r":\d\d\.\d{6}(\d{1,3})")
_YEAR, _MONTH = r"(?:19|20)\d\d", r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
#: How a file's name may hold a date, each with how a cell would spell it.
_IN_NAMES = {
    rf"({_YEAR})[-_./](\d\d?)[-_./](\d\d?)": "{0}-{1}-{2}",
    rf"(\d\d?)[-_.](\d\d?)[-_.]({_YEAR})": "{0}/{1}/{2}",
    rf"(\d\d?)[-_. ]?({_MONTH})[-_. ]?({_YEAR})": "{0} {1} {2}",
    rf"({_MONTH})[-_. ]?(\d\d?)[-_., ]+({_YEAR})": "{1} {0} {2}",
    rf"({_YEAR})[-_. ]?({_MONTH})[-_. ]?(\d\d?)": "{2} {1} {0}",
    rf"({_YEAR})(0[1-9]|1[0-2])([0-3]\d)": "{0}-{1}-{2}",
    rf"([0-3]\d)([0-3]\d)({_YEAR})": "{0}/{1}/{2}",
    r"(\d\d)[-_](\d\d)[-_](\d\d)": "{0}-{1}-{2}",
}


def in_names(names: Sequence[str]) -> list[str] | None:
    """The date in each name, or a blank. None unless most have one."""
    for pattern, spelling in _IN_NAMES.items():
        matches = [re.search(rf"(?<!\d){pattern}(?!\d)", name) for name in names]
        if 2 * sum(map(bool, matches)) > len(names):
            return [spelling.format(*match.groups()) if match else "" for match in matches]
    return None


def readings(texts: Sequence[str], stated: DateStyle | None = None) -> dict[str, list[Instant]]:
    """Each way to read the texts that makes dates of them all. Its name is empty if they can be read in no other."""
    ways: Sequence[str] = [stated] if stated else DATE_STYLES
    found = {}
    for way in ways if any(map(_YEAR_LAST.fullmatch, texts)) else [""]:
        try:
            found[way] = [_instant(_year_first(text, way)) for text in texts]
        except (ValueError, OverflowError):
            continue
    return found


def _year_first(text: str, way: str) -> str:
    if not (match := _YEAR_LAST.fullmatch(text)):
        return text
    first, mark, second, last, time = match.groups("")
    if way == "year first":
        if mark != "/" and len(last) == len(first) == 2:
            return f"20{first}-{second}-{last}{time}"
        raise ValueError(text)
    day, month = (first, second) if way == "day first" else (second, first)
    if int(month) > 12:
        raise ValueError(text)
    return f"{last if len(last) == 4 else '20' + last}-{month:0>2}-{day:0>2}{time}"


def _instant(text: str) -> Instant:
    """A time with no zone is in UTC."""
    if not _CLEAR.fullmatch(text):
        raise ValueError(text)
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        # Imported here, since few histories need it.
        from dateutil import parser

        date = parser.parse(text, default=datetime.min, tzinfos=_zone)
    finer = _PAST_MICROSECONDS.search(text)
    return date.replace(tzinfo=date.tzinfo or UTC), int(finer[1].ljust(3, "0")) if finer else 0


def _zone(name: str | None, seconds: int | None) -> tzinfo:
    """A name alone does not tell the offset: CST is in America and in China."""
    if name and seconds is None:
        raise ValueError(name)
    return timezone(timedelta(seconds=seconds or 0))
