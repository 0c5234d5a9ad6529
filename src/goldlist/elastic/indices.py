"""The indices that goldlist makes, and the only code that changes one.

Each carries its own name under `_meta.goldlist`. An index without that mark is never written to.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Literal

from pydantic import Field

from goldlist import progress
from goldlist.config.elastic import INDEX_PREFIX, ElasticSettings
from goldlist.elastic.documents import SEMANTIC, Searchable
from goldlist.elastic.server import Json, Rows, Server
from goldlist.errors import InputError
from goldlist.records.base import Record, digest
from goldlist.workspace import Workspace

Kind = Literal["documents", "passages", "cases", "results", "executions"]

CASE_KINDS: tuple[Kind, ...] = ("cases", "results", "executions")

_ID_BYTES = 512
_BULK = 500
_BULK_EMBEDDED = 32  # The server embeds semantic_text before it answers.
_KEYWORD = {"type": "keyword", "ignore_above": 2000}
_TEXT = {"type": "text", "analyzer": "goldlist"}
_STORED = {"type": "object", "enabled": False}
_ANALYSIS = {
    "analyzer": {
        "goldlist": {
            "tokenizer": "standard",
            "filter": ["cjk_width", "possessive", "lowercase", "asciifolding", "cjk_bigram", "porter_stem"],
        }
    },
    "filter": {"possessive": {"type": "stemmer", "language": "possessive_english"}},
}
_CASE: Json = {
    **dict.fromkeys(("qid", "version", "type", "source", "difficulty", "scenario", "language"), _KEYWORD),
    "question": _TEXT,
    "weight": {"type": "double"},
}
_RESULT: Json = {
    **_CASE,
    **dict.fromkeys(("run", "target", "system_version", "judge", "attribution", "failed"), _KEYWORD),
    **dict.fromkeys(("ground_truth", "candidate"), _TEXT),
    "stale": {"type": "boolean"},
    "draft": {"type": "boolean"},
    "@timestamp": {"type": "date"},
    "scores": {"type": "object", "dynamic": True},
}
_FIELDS: dict[Kind, Json] = {
    "documents": {"title": _TEXT, "text": _TEXT, "language": _KEYWORD},
    "passages": {"doc": _KEYWORD, "title": _TEXT, "text": _TEXT, "language": _KEYWORD},
    "cases": {**_CASE, "answer": _TEXT, "outcome": _KEYWORD, "position": {"type": "integer"}},
    "results": {**_RESULT, "unfinished": {"type": "boolean"}},
    "executions": {**_RESULT, "raw": _STORED},
}
_REBUILT: tuple[Kind, ...] = ("documents", "passages", "cases")
"""The workspace holds all that these hold. The others may hold runs from elsewhere."""


class Failure(Record):
    id: str
    cause: str


class Synced(Record):
    """What a push did to one index."""

    index: str
    written: int = 0
    unchanged: int = 0
    removed: int = 0
    failures: list[Failure] = Field(default_factory=list)

    @property
    def touched(self) -> bool:
        return bool(self.written or self.removed or self.failures)

    @classmethod
    def by_index(cls, parts: Iterable["Synced"]) -> list["Synced"]:
        """The parts added up, one for each index."""
        totals: dict[str, Synced] = {}
        for part in parts:
            total = totals.setdefault(part.index, cls(index=part.index))
            total.written += part.written
            total.unchanged += part.unchanged
            total.removed += part.removed
            total.failures += part.failures
        return list(totals.values())


def index_name(settings: ElasticSettings, kind: Kind) -> str:
    """There is no default prefix: two workspaces that shared one would remove each other's documents."""
    if not settings.prefix:
        raise InputError(
            "Set prefix under [elastic] in goldlist.toml to a name that no other workspace uses on the "
            'server, as in prefix = "support-eval". The names of its indices will start with it.'
        )
    return f"{settings.prefix}-{kind}"


def corpus_index(workspace: Workspace) -> str | None:
    path = workspace.config.corpus.path or ""
    return path.removeprefix(INDEX_PREFIX).strip() if path.startswith(INDEX_PREFIX) else None


def searchable(workspace: Workspace, index: str | None = None) -> Searchable:
    """The named index, or else the one that is the corpus, or else the pushed passages."""
    settings = workspace.config.elastic
    index = index or corpus_index(workspace) or index_name(settings, "passages")
    if settings.prefix and index == index_name(settings, "passages"):
        return Searchable(index, semantic="semantic" if settings.inference_id else None, doc="doc")
    with Server(workspace) as server:
        return Searchable.of(server, index, settings.text_field)


@contextmanager
def writing(workspace: Workspace) -> Iterator[Server]:
    """The server, once no other command of this workspace is changing its indices."""
    with workspace.lock("elastic.lock"), Server(workspace) as server:
        yield server


class OwnIndex:
    """Refuses, as it is made, a name that something else on the server has."""

    def __init__(self, server: Server, settings: ElasticSettings, kind: Kind) -> None:
        self.name = index_name(settings, kind)
        self._server, self._kind = server, kind
        self._body = _definition(self.name, kind, settings.inference_id if kind == "passages" else None)
        self._embeds = "semantic" in self._body["mappings"]["properties"]
        if self._embeds and server.is_opensearch:
            raise InputError("OpenSearch has no semantic_text. Remove inference_id under [elastic].")
        found = server.mappings(self.name)
        self._mark = found.get(self.name, {}).get("_meta", {}).get("goldlist")
        if found and not (isinstance(self._mark, dict) and self._mark.get("index") == self.name):
            raise InputError(
                f"{self.name} is an index or alias that goldlist did not make, so it is left as it is. "
                "Choose another prefix under [elastic] in goldlist.toml."
            )

    @property
    def exists(self) -> bool:
        return self._mark is not None

    @property
    def current(self) -> bool:
        """Whether it has the mapping that these settings call for."""
        return bool(self._mark == self._body["mappings"]["_meta"]["goldlist"])

    def ensure(self) -> None:
        if self.exists and not self.current and self._kind in _REBUILT:
            self._server.drop(self.name)
            self._mark = None
        if not self.exists:
            self._server.create(self.name, self._body)
            self._mark = self._body["mappings"]["_meta"]["goldlist"]

    def holds(self, rows: Rows) -> bool:
        """It asks for no refresh, which a key that only reads may not."""
        return self.current and self._digests() == {name: digest(source) for name, source in rows}

    def sync(self, rows: Rows, scope: Json | None = None, flag: tuple[str, Json] | None = None) -> Synced:
        """Make the documents that match the query `scope` equal `rows`. Only the differences are sent.

        `flag` is a row that stands in the index until the others are all written.
        """
        self.ensure()
        self._server.refresh(self.name)
        held, flags = self._digests(scope), dict([flag] if flag else [])
        wanted = {name: source | {"digest": digest(source)} for name, source in rows}
        changed = {name: source for name, source in wanted.items() if held.get(name) != source["digest"]}
        if changed:
            self._send(flags)
        synced = self._send(changed, held.keys() - wanted.keys() - flags.keys())
        synced.unchanged = len(wanted) - len(changed)
        if refused := {failure.id for failure in synced.failures}:
            # Text that could not be replaced has left the workspace all the same.
            synced.removed += self._send({}, refused & held.keys()).removed
        elif changed or flags.keys() & held.keys():
            self._send({}, flags)
        return synced

    def erase(self, cases: Collection[str]) -> Synced:
        """Remove whatever is about these cases."""
        if not (cases and self.exists):
            return Synced(index=self.name)
        self._server.refresh(self.name)
        return self._send({}, self._digests({"terms": {"qid": sorted(cases)}}))

    def _digests(self, scope: Json | None = None) -> dict[str, str | None]:
        hits = self._server.scan(self.name, {"_source": ["digest"], "query": scope or {"match_all": {}}})
        return {hit["_id"]: hit.get("_source", {}).get("digest") for hit in hits}

    def _send(self, rows: Mapping[str, Json], gone: Iterable[str] = ()) -> Synced:
        synced, actions = Synced(index=self.name), list[Json]()
        for name, source in rows.items():
            if len(name.encode(errors="replace")) > _ID_BYTES:  # It would fail its whole request.
                synced.failures.append(Failure(id=name, cause=f"the id is over {_ID_BYTES} bytes"))
            else:
                actions.append({"_index": self.name, "_id": name, "_source": source})
        actions += [{"_op_type": "delete", "_index": self.name, "_id": name} for name in gone]
        if not actions:
            return synced
        size = _BULK_EMBEDDED if self._embeds else _BULK
        with progress.task(f"Writing {self.name}", len(actions)) as advance:
            for operation, name, cause in self._server.bulk(actions, size):
                if cause:
                    synced.failures.append(Failure(id=name, cause=cause))
                elif operation == "delete":
                    synced.removed += 1
                else:
                    synced.written += 1
                advance(1)
        self._server.refresh(self.name)
        return synced


def _definition(name: str, kind: Kind, inference_id: str | None) -> Json:
    """Fields that are not listed stay in `_source` and are not searched."""
    fields = dict(_FIELDS[kind])
    if inference_id:
        fields["text"] = {**_TEXT, "copy_to": "semantic"}
        fields["semantic"] = {"type": SEMANTIC, "inference_id": inference_id}
    mappings: Json = {"dynamic": False, "properties": fields}
    if "scores" in fields:  # A first score of 1 would make its field a whole number.
        mappings["dynamic_templates"] = [
            {"scores": {"path_match": "scores.*", "mapping": {"type": "double"}}}
        ]
    mappings["_meta"] = {"goldlist": {"index": name, "layout": digest([mappings, _ANALYSIS])}}
    return {"settings": {"analysis": _ANALYSIS}, "mappings": mappings}
