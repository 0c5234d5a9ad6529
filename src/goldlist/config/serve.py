"""The [serve] table of goldlist.toml."""

from pydantic import Field

from goldlist.records.base import Record


class ServeSettings(Record):
    """The server for traces and feedback. Its token comes from GOLDLIST_SERVE_TOKEN."""

    retention_days: float = Field(default=90, gt=0)
    """Traces and feedback are erased after this long."""
    judge_share: float = Field(default=0.1, ge=0, le=1)
    """The share of traces that the judge scores in the background."""
    daily_usd: float = Field(default=5, ge=0)
    """The most that background judging spends in a day (UTC)."""
    schedule: str | None = None
    """When to evaluate the latest release, as a cron expression in local time, such as "0 3 * * *"."""
    schedule_full: bool = False
    """Evaluate the full list on schedule, not its quick tier of 50."""
    window_minutes: float = Field(default=60, gt=0)
    """The Prometheus gauges are means over this long."""
    max_body_kb: int = Field(default=1024, ge=1)
    """The largest request."""
    max_events_per_second: float = Field(default=2000, gt=0)
    """Beyond this rate, requests get status 429."""
