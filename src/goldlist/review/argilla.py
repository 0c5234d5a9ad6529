"""An Argilla server, through its REST API: datasets of any kind, their records and every response."""

import html
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Self
from urllib.parse import urlsplit

import httpx

from goldlist import progress
from goldlist.config.review import ReviewSettings
from goldlist.errors import IncompleteError, InputError

_BATCH = 100
"""The most records that the server deletes in one request."""
_GUIDELINES = 10_000
_UNFILLED = " (being sent)"
"""Ends the name until the records are in, since Argilla does not save a change to a dataset's metadata."""


@dataclass(frozen=True)
class Question:
    name: str
    title: str
    options: Mapping[str, str] | None = None
    """Labels by value. Without them the reviewer types text."""
    required: bool = False


@dataclass(frozen=True)
class Item:
    """A record to send."""

    key: str
    """Comes back with the responses. Put the content's hash in it, since a record outlives edits."""
    case: str
    fields: Mapping[str, str]
    """Argilla runs HTML in these: pass all text through `escape`."""
    suggestions: Mapping[str, str] = field(default_factory=dict)
    """Filled in beforehand, so never suggest a verdict."""


@dataclass(frozen=True)
class Answer:
    reviewer: str
    status: str
    """`submitted`, `draft` or `discarded`. Drafts and discards can carry values, but are not votes."""
    values: dict[str, Any]
    at: datetime


@dataclass(frozen=True)
class Entry:
    """A record on the server."""

    id: str
    key: str
    case: str
    answers: list[Answer]


@dataclass(frozen=True)
class Dataset:
    id: str
    name: str
    kind: str
    url: str
    """Opens the records in the order they were added. Without it, Argilla shuffles them for each reviewer."""
    responses: int
    """How many submitted responses take a record out of the queue."""
    filled: bool
    """Whether an `add` has ended. One that failed may leave records that are listed but shown to no one."""


def escape(text: str) -> str:
    """Text that a field shows exactly, and does not run."""
    return html.escape(text, quote=False)


def server_url(settings: ReviewSettings) -> str:
    """Empty when no server is set."""
    return (settings.argilla_url or os.environ.get("ARGILLA_API_URL", "")).strip().rstrip("/")


class Argilla:
    """Use as `with Argilla(config.review) as server`. It sees only datasets that goldlist made."""

    def __init__(self, settings: ReviewSettings) -> None:
        self.url, self.workspace = server_url(settings), settings.argilla_workspace
        key = os.environ.get("ARGILLA_API_KEY", "").strip()
        if not self.url:
            raise InputError("No Argilla server is set. Give argilla_url under [review], or ARGILLA_API_URL.")
        if not self.url.startswith(("http://", "https://")) or urlsplit(self.url).username:
            raise InputError("Argilla's address must look like https://host:port, with no password in it.")
        if not key or not (key.isascii() and key.isprintable()):
            raise InputError("Set ARGILLA_API_KEY to the key on Argilla's 'My settings' page, as an owner.")
        self._http = httpx.Client(headers={"X-Argilla-Api-Key": key}, timeout=httpx.Timeout(120, connect=10))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def datasets(self, kind: str | None = None) -> list[Dataset]:
        """The published datasets of one kind, or of all, oldest first."""
        found = [self._dataset(raw) for raw in self._listed() if raw["status"] == "ready"]
        return [dataset for dataset in found if dataset.kind and kind in (None, dataset.kind)]

    def create_dataset(
        self,
        name: str,
        kind: str,
        *,
        fields: Mapping[str, str],
        questions: Sequence[Question],
        guidelines: str = "",
        responses: int = 1,
    ) -> Dataset:
        """`fields` gives titles by name, and each record needs the first. `responses` complete a record."""
        for raw in self._listed():
            if raw["status"] == "draft" and self._dataset(raw).kind == kind:
                self.delete(self._dataset(raw))  # left by an interrupted attempt
        made = self._post(
            "datasets",
            name=name + _UNFILLED,
            workspace_id=self._workspace_id(create=True),
            guidelines=guidelines.strip()[:_GUIDELINES] or None,
            distribution={"strategy": "overlap", "min_submitted": responses},
            metadata={"goldlist": kind},
        )
        path, text = f"datasets/{made['id']}", {"type": "text", "use_markdown": False}
        for position, (part, title) in enumerate(fields.items()):
            self._post(f"{path}/fields", name=part, title=title, required=position == 0, settings=text)
        for question in questions:
            options = [{"value": value, "text": label} for value, label in (question.options or {}).items()]
            settings = {"type": "label_selection", "options": options} if options else text
            if len(options) > 10:
                settings = {**settings, "visible_options": 10}
            self._post(
                f"{path}/questions",
                name=question.name,
                title=question.title,
                required=question.required,
                settings=settings,
            )
        self._post(
            f"{path}/metadata-properties", name="priority", title="Priority", settings={"type": "integer"}
        )
        self._call("PUT", f"{path}/publish")
        return self._dataset(made)

    def add(self, dataset: Dataset, items: Sequence[Item]) -> None:
        questions = self._call("GET", f"datasets/{dataset.id}/questions")["items"]
        ids = {question["name"]: question["id"] for question in questions}
        records = [
            {
                "external_id": item.key,
                "metadata": {"case": item.case, "priority": position},
                "fields": {name: text for name, text in item.fields.items() if text},
                "suggestions": [
                    {"question_id": ids[name], "value": value}
                    for name, value in item.suggestions.items()
                    if value and name in ids
                ],
            }
            for position, item in enumerate(items, start=1)
        ]
        with progress.task(f"Sending {dataset.name}", len(records)) as advance:
            for batch in _batches(records):
                self._call("PUT", f"datasets/{dataset.id}/records/bulk", json={"items": batch})
                advance(len(batch))
        if not dataset.filled:
            self._call("PATCH", f"datasets/{dataset.id}", json={"name": dataset.name})

    def entries(self, dataset: Dataset) -> list[Entry]:
        """Every record with every response, whatever its status or the record's."""
        found: list[Entry] = []
        while True:
            query = {"include": "responses", "offset": len(found), "limit": 1000}
            page = self._call("GET", f"datasets/{dataset.id}/records", params=query)
            for raw in page["items"]:
                answers = [self._answer(response) for response in raw.get("responses") or []]
                case = (raw.get("metadata") or {}).get("case", "")
                found.append(Entry(raw["id"], raw["external_id"] or "", case, answers))
            if not page["items"] or len(found) >= page["total"]:
                return found

    def remove(self, dataset: Dataset, entries: Sequence[Entry]) -> None:
        for batch in _batches([entry.id for entry in entries]):
            self._call("DELETE", f"datasets/{dataset.id}/records", params={"ids": ",".join(batch)})

    def delete(self, dataset: Dataset) -> None:
        self._call("DELETE", f"datasets/{dataset.id}")

    def members(self) -> list[str]:
        workspace = self._workspace_id()
        users = self._call("GET", f"workspaces/{workspace}/users")["items"] if workspace else []
        return [user["username"] for user in users]

    def add_member(self, name: str, password: str) -> bool:
        """Let a user into the workspace. True if their account was made now, with this password."""
        known = next((user for user, username in self._users.items() if username == name), None)
        user = known or self._post("users", username=name, first_name=name, password=password)["id"]
        self._users[user] = name
        if name not in self.members():
            self._post(f"workspaces/{self._workspace_id(create=True)}/users", user_id=user)
        return known is None

    @cached_property
    def _users(self) -> dict[str, str]:
        return {user["id"]: user["username"] for user in self._call("GET", "users")["items"]}

    def _workspace_id(self, *, create: bool = False) -> str | None:
        ids = {raw["name"]: raw["id"] for raw in self._call("GET", "me/workspaces")["items"]}
        if create and self.workspace not in ids:
            return str(self._post("workspaces", name=self.workspace)["id"])
        return ids.get(self.workspace)

    def _listed(self) -> list[dict[str, Any]]:
        workspace = self._workspace_id()
        found = (
            self._call("GET", "me/datasets", params={"workspace_id": workspace})["items"] if workspace else []
        )
        return sorted(found, key=lambda raw: raw["inserted_at"])

    def _dataset(self, raw: dict[str, Any]) -> Dataset:
        kind, name = (raw.get("metadata") or {}).get("goldlist", ""), raw["name"].removesuffix(_UNFILLED)
        url = f"{self.url}/dataset/{raw['id']}/annotation-mode?sort=metadata.priority.asc"
        return Dataset(raw["id"], name, kind, url, raw["distribution"]["min_submitted"], name == raw["name"])

    def _answer(self, raw: dict[str, Any]) -> Answer:
        at = datetime.fromisoformat(raw["updated_at"])
        return Answer(
            reviewer=self._users.get(raw.get("user_id") or "", ""),
            status=raw["status"],
            values={name: given["value"] for name, given in (raw.get("values") or {}).items()},
            at=at if at.tzinfo else at.replace(tzinfo=UTC),
        )

    def _post(self, path: str, **body: object) -> Any:
        return self._call("POST", path, json=body)

    def _call(self, method: str, path: str, **options: Any) -> Any:
        try:
            reply = self._http.request(method, f"{self.url}/api/v1/{path}", **options)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL) as error:
            raise InputError(f"Cannot reach Argilla at {self.url} ({error}). Is it running there?") from None
        except httpx.HTTPError as error:
            raise IncompleteError(f"Argilla stopped answering ({error}). Run the command again.") from None
        if reply.status_code in (401, 403):
            raise InputError(f"Argilla at {self.url} refused ARGILLA_API_KEY. It must be an owner's key.")
        if reply.is_server_error:
            raise IncompleteError(
                f"Argilla failed with {reply.status_code}. See its log, then run this again."
            )
        if "json" not in reply.headers.get("content-type", "") and reply.status_code != 204:
            raise InputError(f"{self.url} does not answer as Argilla 2 does. Check the address.")
        if not reply.is_success:
            raise InputError(f"Argilla refused {method} /{path} with {reply.status_code}: {reply.text[:300]}")
        return reply.json() if reply.content else None


def _batches(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))
