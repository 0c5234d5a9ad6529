"""The Workflows API of Kibana 9.4 and later. Kibana has no official Python client."""

import time
from datetime import datetime
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, Field, ValidationError

from goldlist.elastic.access import Access, Refused, Unreachable, body_of, cause_of
from goldlist.errors import InputError
from goldlist.workspace import Workspace

RETRY_WAITS_S = (1.0, 4.0, 15.0)

_API = "/api/workflows"
_FINAL = ("completed", "failed", "cancelled", "skipped", "timed_out")
_PASSING = (429, 502, 503, 504)


class Execution(BaseModel):
    id: str
    status: str
    started: datetime | None = Field(default=None, alias="startedAt")
    yaml: str = ""
    """The workflow as it was when it ran."""
    error: Any = None

    @property
    def finished(self) -> bool:
        return self.status in _FINAL


class Kibana:
    def __init__(self, workspace: Workspace) -> None:
        self._access = Access.to_kibana(workspace)
        self.url = self._access.url

    def upload(self, name: str, yaml: str) -> str:
        """The id of a workflow with this text: `name`, unless that one was edited or deleted in Kibana."""
        workflow = self._get(f"/workflow/{name}")
        if not workflow or workflow.get("yaml") != yaml:
            try:
                workflow = self._send("POST", "/workflow", {"id": name, "yaml": yaml})
            except Refused as error:
                if error.status == 404:
                    raise InputError(
                        f"{self.url} has no Workflows API. It must be Kibana 9.4 or later, with Workflows on."
                    ) from None
                if error.status != 409:
                    raise
                workflow = self._send("POST", "/workflow", {"yaml": yaml})
        name = self._field(workflow, "id")
        if workflow.get("valid") is False:
            raise InputError(
                f"Kibana finds the workflow invalid. Check the connectors under [elastic]; {self.page(name)} "
                "shows the cause."
            )
        return name

    def page(self, workflow: str) -> str:
        return f"{self.url}/app/workflows/{quote(workflow, safe='')}"

    def start(self, workflow: str) -> str:
        """The id of the new execution. This is never tried again, since each execution is paid for."""
        started = self._send("POST", f"/workflow/{quote(workflow, safe='')}/run", {"inputs": {}})
        return self._field(started, "workflowExecutionId")

    def executions(self, workflow: str) -> list[str]:
        """The ids of the latest hundred, newest first, without test runs."""
        found = self._get(f"/workflow/{quote(workflow, safe='')}/executions") or {}
        return [self._field(entry, "id") for entry in found.get("results", []) if not entry.get("isTestRun")]

    def execution(self, name: str) -> Execution | None:
        found = self._get(f"/executions/{quote(name, safe='')}")
        try:
            return None if found is None else Execution.model_validate(found)
        except ValidationError:
            raise self._unexpected() from None

    def cause(self, error: Any) -> str:
        """An execution's or a step's error in one line."""
        return self._access.safe(cause_of(error))

    def _get(self, path: str) -> dict[str, Any] | None:
        """None for a 404. A wait of hours must outlast a short outage."""
        waits = iter(RETRY_WAITS_S)
        while True:
            try:
                return self._send("GET", path)
            except (Refused, Unreachable) as error:
                status = error.status if isinstance(error, Refused) else None
                if status == 404:
                    return None
                if status not in (None, *_PASSING) or (wait := next(waits, None)) is None:
                    raise
                time.sleep(wait)

    def _send(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        response = self._access.request(method, _API + path, body, kbn_xsrf="true")
        if response.is_redirect:
            raise self._unexpected()
        if response.is_error:
            raise self._access.refused(response.status_code, body_of(response))
        return body_of(response)

    def _field(self, reply: dict[str, Any], name: str) -> str:
        if name not in reply:
            raise self._unexpected()
        return str(reply[name])

    def _unexpected(self) -> InputError:
        return InputError(
            f"{self.url} does not answer as Kibana's API does. Check kibana_url under [elastic]."
        )
