"""An index as a production log. Its hits are streamed, so no raw text reaches the disk."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from goldlist.config.elastic import INDEX_PREFIX
from goldlist.config.logs import LogSettings
from goldlist.tables import Columns, Row
from goldlist.tables.names import NAMES
from goldlist.workspace import Workspace

if TYPE_CHECKING:
    from goldlist.elastic.server import Json, Server


@dataclass(frozen=True)
class IndexLog:
    """Stands where a log file's path would."""

    name: str
    """As typed: `elastic:INDEX`."""
    workspace: Workspace = field(compare=False)

    @classmethod
    def named(cls, name: str | Path, workspace: Workspace | Path) -> Self | None:
        """None if `name` is a file's. A folder stands for the workspace that it is in."""
        if not str(name).startswith(INDEX_PREFIX):
            return None
        return cls(str(name), Workspace.find(workspace) if isinstance(workspace, Path) else workspace)

    def __str__(self) -> str:
        return self.name

    def rows(self, settings: LogSettings) -> Iterator[Row]:
        """Oldest first, where the index has a date field."""
        from goldlist.elastic.server import Server

        with Server(self.workspace) as server:
            hits = _hits(server, self.name.removeprefix(INDEX_PREFIX).strip(), settings)
            for number, hit in enumerate(hits):
                yield Row(hit.get("_source", {}) | {"_id": hit["_id"]}, number, self.name, number + 1, "hit")


def _hits(server: "Server", index: str, settings: LogSettings) -> Iterator["Json"]:
    dates = {path: path for path, kind in server.fields(index).items() if kind in ("date", "date_nanos")}
    mapping = {"time": settings.columns["time"]} if "time" in settings.columns else {}
    if not (time := Columns({"time": NAMES["time"]}, mapping).find(dates, "time")):
        yield from server.scan(index)
        return
    body: dict[str, Any] = {"sort": [{time: {"order": "asc", "unmapped_type": "date"}}]}
    if window := _window(settings):
        body["query"] = {"range": {time: {**window, "format": "yyyy-MM-dd"}}}
    # Replicas order equal times differently, and the same seed must give the same sample.
    for _, tied in groupby(server.scan(index, body), key=lambda hit: hit["sort"]):
        yield from sorted(tied, key=lambda hit: (hit["_index"], hit["_id"]))


def _window(settings: LogSettings) -> dict[str, str]:
    """A day wider at each end, since the server counts days in UTC. The reader then cuts exactly."""
    ends = {"gte": (settings.since, -1), "lt": (settings.until, 2)}
    return {end: (day + timedelta(slack)).isoformat() for end, (day, slack) in ends.items() if day}
