"""Reads the ways in which logs write a time."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from typing import Any

from goldlist.errors import InputError
from goldlist.tables import Row

_YEAR_LAST = re.compile(r"(\d\d?)([/.-])(\d\d?)\2((?:\d\d){1,2})(?!\d)")
_LONGEST = 80
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class Clock:
    """Reads the times of one log. `times` gives them all, to settle a date such as 03/04/2026."""

    def __init__(self, pattern: str | None = None, times: Callable[[], Iterable[Any]] = tuple) -> None:
        self._pattern, self._times = pattern, times

    def read(self, value: Any, row: Row, needed: bool = True) -> datetime | None:
        """None when the value is no time. An ambiguous date is an error if it is `needed`."""
        try:
            time = self._parse(str(value).strip(), row, needed)
            if time is None or not 1970 < time.year < 9000:  # Programs write such years for "no date".
                return None
            return time.replace(tzinfo=UTC) if time.utcoffset() is None else time
        except (ValueError, OverflowError, OSError):
            return None

    def _parse(self, text: str, row: Row, needed: bool) -> datetime | None:
        if len(text) > _LONGEST or text.startswith(("[", "{")):
            return None
        if self._pattern:
            with suppress(ValueError):
                return datetime.strptime(text, self._pattern)
        if text[4:5] == "-":
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                pass
        if re.fullmatch(r"\d{1,19}(\.\d+)?", text) and not re.fullmatch(r"20\d{6}(\d{6})?", text):
            return _from_number(float(text))
        if not (date := _YEAR_LAST.match(text)):
            return _written(text) if re.search(r"\d{4}", text) else None
        if (day_first := self._is_day_first(date)) is None and date[1].zfill(2) != date[3].zfill(2):
            if needed:
                raise InputError(
                    f"{row.place}: {date[0]} could have the day or the month first, and no other row tells. "
                    'Set logs.time_format in goldlist.toml to "%d/%m/%Y" or "%m/%d/%Y".'
                )
            return None
        day, month = map(int, date.group(1, 3) if day_first else date.group(3, 1))
        year = int(date[4]) + 2000 * (len(date[4]) == 2)
        return _time_of_day(text[date.end() :]).replace(year, month, day)

    def _is_day_first(self, date: re.Match[str]) -> bool | None:
        if self._pattern and self._pattern.startswith(("%d", "%m")):
            return self._pattern.startswith("%d")
        return self._in_the_log if (told := _day_first(date)) is None else told

    @cached_property
    def _in_the_log(self) -> bool | None:
        dates = filter(None, (_YEAR_LAST.match(str(value).strip()) for value in self._times()))
        return next((told for date in dates if (told := _day_first(date)) is not None), None)


def _day_first(date: re.Match[str]) -> bool | None:
    return False if int(date[3]) > 12 else True if date[2] == "." or int(date[1]) > 12 else None


@lru_cache(maxsize=86_400)
def _time_of_day(text: str) -> datetime:
    """The library is slow, and a day has only so many seconds."""
    return _written(f"2000-01-01{text}")


def _written(text: str) -> datetime:
    from dateutil import parser

    text = re.sub("[年月]", "-", text).replace("日", " ")
    time: datetime = parser.parse(re.sub("(上午|下午) ?([\\d:]+)", _half_day, text), tzinfos=lambda _, s: s)
    return time


def _half_day(match: re.Match[str]) -> str:
    return f"{match[2]} {'AM' if match[1] == '上午' else 'PM'}"


def _from_number(number: float) -> datetime | None:
    if 30_000 < number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    while number > 1e11:  # milli-, micro- or nanoseconds
        number /= 1000
    return datetime.fromtimestamp(number, UTC) if number > 1e8 else None
