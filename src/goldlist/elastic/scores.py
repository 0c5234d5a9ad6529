"""Means of pushed results, worked out by the server."""

from goldlist.elastic.server import Json, Server
from goldlist.records.base import Record

_LATEST = 5
_SCORES = "scores."


class Mean(Record):
    mean: float | None
    scored: int
    failed: int
    """A system's failure also counts as scored, at 0; a judge's does not."""


class RunMeans(Record):
    run: str
    version: str | None
    cases: int
    metrics: dict[str, Mean]
    """Stale cases are left out, as in the run's report."""


def run_means(server: Server, index: str, run: str | None = None) -> dict[str, RunMeans | None]:
    """Of one run, or of the latest few, newest first. A run that was pushed only in part has none."""
    metrics = [path.removeprefix(_SCORES) for path in server.fields(index) if path.startswith(_SCORES)]
    current = {
        "failed": {"terms": {"field": "failed", "size": 1000}},
        **{f"score_{name}": {"stats": {"field": _SCORES + name}} for name in metrics},
    }
    runs = {
        "terms": {"field": "run", "size": _LATEST, "order": {"started": "desc"}},
        "aggs": {
            "started": {"max": {"field": "@timestamp"}},
            "version": {"terms": {"field": "version", "size": 1}},
            "unfinished": {"filter": {"term": {"unfinished": True}}},
            "current": {"filter": {"term": {"stale": False}}, "aggs": current},
        },
    }
    query: Json = {"term": {"run": run}} if run else {"match_all": {}}
    reply = server.search(index, {"size": 0, "query": query, "aggs": {"runs": runs}})
    return {
        bucket["key"]: None if bucket["unfinished"]["doc_count"] else _means(bucket, metrics)
        for bucket in reply["aggregations"]["runs"]["buckets"]
    }


def _means(bucket: Json, metrics: list[str]) -> RunMeans:
    current = bucket["current"]
    failed = {entry["key"]: entry["doc_count"] for entry in current["failed"]["buckets"]}
    means = {}
    for name in dict.fromkeys([*metrics, *failed]):
        stats = current.get(f"score_{name}", {"avg": None, "count": 0})
        if stats["count"] or name in failed:
            means[name] = Mean(mean=stats["avg"], scored=stats["count"], failed=failed.get(name, 0))
    version = next((entry["key"] for entry in bucket["version"]["buckets"]), None)
    return RunMeans(run=bucket["key"], version=version, cases=bucket["doc_count"], metrics=means)
