"""Reads the ways in which logs write a time."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

from goldlist.config.logs import LogSettings
from goldlist.errors import InputError

_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(?:\d\d){1,2}\b")
_LONGEST = 80
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class AmbiguousTime(InputError):
    """A date such as 03/04/2026."""


def read_time(value: Any, settings: LogSettings) -> datetime | None:
    """None when the value is no time. Raises `AmbiguousTime` only where a date filter depends on it."""
    try:
        time = _parse(value, settings)
        if time is None or not 1970 < time.year < 9000:  # Programs write such years for "no date".
            return None
        return time.replace(tzinfo=UTC) if time.utcoffset() is None else time
    except (ValueError, OverflowError, OSError):
        return None


def _parse(value: Any, settings: LogSettings) -> datetime | None:
    if value is None or isinstance(value, bool | list | dict):
        return None
    text = str(value).strip()
    if len(text) > _LONGEST:
        return None
    if text[4:5] == "-" and not settings.time_format:
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            pass
    if settings.time_format:
        return datetime.strptime(text, settings.time_format)
    if re.fullmatch(r"\d{1,19}(\.\d+)?", text) and not re.fullmatch(r"20\d{6}(\d{6})?", text):
        return _from_number(float(text))
    day_first = False
    if match := _YEAR_LAST.match(text):
        first, second = int(match[1]), int(match[3])
        day_first = match[2] == "." or first > 12
        if match[2] != "." and not (settings.since or settings.until):
            return None
        if not day_first and second <= 12 and first != second:
            raise AmbiguousTime(
                f"{match[0]} could have the day or the month first. Set logs.time_format in goldlist.toml, "
                'as in "%d/%m/%Y %H:%M".'
            )
    elif not re.search(r"\d{4}", text):
        return None
    from dateutil import parser

    text = re.sub("[年月]", "-", text).replace("日", " ")
    time: datetime = parser.parse(
        re.sub("(上午|下午) ?([\\d:]+)", _clock, text), dayfirst=day_first, tzinfos=lambda _, s: s
    )
    return time


def _clock(match: re.Match[str]) -> str:
    return f"{match[2]} {'AM' if match[1] == '上午' else 'PM'}"


def _from_number(number: float) -> datetime | None:
    if 30_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    while number > 1e11:  # milli-, micro- or nanoseconds
        number /= 1000
    return datetime.fromtimestamp(number, UTC) if number > 1e8 else None
