"""An index as the corpus, and as the reference system's retriever."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from goldlist import progress
from goldlist.corpus import rows
from goldlist.elastic.server import Json, Server
from goldlist.errors import InputError
from goldlist.records.document import Document, Hit, Passage, Skipped
from goldlist.tables import Columns, Row
from goldlist.tables.columns import as_texts, at
from goldlist.workspace import Workspace

SEMANTIC = "semantic_text"

_TEXT_TYPES = ("text", "match_only_text", SEMANTIC)
_SEARCHES_A_REQUEST = 50
_MOST_TERMS = 450
_TERM = re.compile(r"[0-9A-Za-z\u00c0-\u052f]+|\w")


@dataclass(frozen=True)
class Searchable:
    """An index and the fields in which it holds its documents."""

    index: str
    text: str = "text"
    title: str | None = "title"
    semantic: str | None = None
    """A `semantic_text` field."""
    doc: str | None = None
    """The field that names a passage's document. Without one, `_id` does."""

    @classmethod
    def of(cls, server: Server, index: str, text_field: str | None) -> Self:
        fields = server.fields(index)
        texts = {path: path for path, kind in fields.items() if kind in _TEXT_TYPES}
        usual = Columns(rows.FIELDS)
        semantic = [path for path in texts if fields[path] == SEMANTIC]
        text = text_field or usual.find(texts, "text") or next(iter(texts if len(texts) == 1 else []), None)
        if text is None or text not in fields:
            problem = f"has no field {text_field}" if text_field else "has no text field with a usual name"
            raise InputError(
                f"The index {index} {problem}. Set text_field under [elastic] in goldlist.toml to one of: "
                f"{', '.join(list(texts or fields)[:20]) or 'none'}."
            )
        title = usual.find({path: path for path in fields}, "title")
        nearest = sorted(semantic, key=lambda path: (not path.startswith(text), "title" in path))
        return cls(index, text, title if title != text else None, next(iter(nearest), None))

    @property
    def method(self) -> str:
        return "semantic" if self.semantic else "bm25"

    def body(self, query: str, size: int) -> Json:
        """Neither kind of query reads an operator in its text."""
        fields = [name for name in (self.text, self.title) if name]
        if self.semantic:
            asked: Json = {"semantic": {"field": self.semantic, "query": query}}
        else:
            asked = {"multi_match": {"query": query, "fields": fields, "tie_breaker": 0.3}}
        return {"query": asked, "size": size, "_source": [*fields, *filter(None, [self.doc])]}

    def passage(self, hit: Json) -> Passage:
        source = hit.get("_source", {})
        text = self.text_in(source)
        return Passage(str(source.get(self.doc) or hit["_id"]), 0, len(text), text)

    def text_in(self, source: Json) -> str:
        value = at(source, self.text)
        return value if isinstance(value, str) else "\n\n".join(as_texts(value))


class IndexRetriever:
    def __init__(self, workspace: Workspace, searchable: Searchable) -> None:
        self._workspace, self.searchable = workspace, searchable

    def search(self, queries: Sequence[str], k: int) -> list[list[Hit]]:
        """The best `k` hits for each query."""
        searchable, found = self.searchable, []
        with Server(self._workspace) as server, progress.task("Searching the index", len(queries)) as advance:
            for start in range(0, len(queries), _SEARCHES_A_REQUEST):
                batch = queries[start : start + _SEARCHES_A_REQUEST]
                bodies = [searchable.body(bounded(query), k) for query in batch]
                for hits in server.search_each(searchable.index, bodies):
                    found.append([Hit(searchable.passage(hit), hit["_score"]) for hit in hits])
                advance(len(batch))
        return found


def bounded(query: str) -> str:
    """The end of a query that is too long: servers refuse over 1,024 clauses, one a term and field."""
    starts = [term.start() for term in _TERM.finditer(query)]
    return query[starts[-_MOST_TERMS] :] if len(starts) > _MOST_TERMS else query


def read_index(workspace: Workspace, index: str) -> Iterator[Document | Skipped]:
    """One document a hit, with `_id` as its id, in the order of the ids."""
    with Server(workspace) as server, progress.task(f"Reading {index}") as advance:
        layout = Searchable.of(server, index, workspace.config.elastic.text_field)
        found = []
        for hit in server.scan(index, {"_source": [name for name in (layout.text, layout.title) if name]}):
            source = hit.get("_source", {})
            title = at(source, layout.title) if layout.title else None
            found.append((hit["_id"], hit["_index"], layout.text_in(source), title))
            advance(1)
    found.sort(key=lambda entry: entry[:2])
    return rows.documents(
        (
            Row({"id": name, "text": text, "title": title}, number, index, number + 1, f"_id {name}, hit")
            for number, (name, _, text, title) in enumerate(found)
        ),
        index,
    )
