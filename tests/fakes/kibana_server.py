"""A loopback stand-in for the Workflows API of Kibana 9.4. It really runs the YAML, with Liquid."""

import json
import re
from types import SimpleNamespace

import jsonschema
import liquid
import yaml

from tests.fakes import judge
from tests.fakes.elasticsearch_server import ApiError, Loopback

MAX_ITERATIONS = 2000
STARTED = "2026-11-20T12:00:00.000Z"

_COMMON = {"name", "type", "on-failure"}
_STEPS = {
    "foreach": ({"foreach", "steps"}, set()),
    "elasticsearch.search": ({"with"}, {"index", "query", "size", "_source"}),
    "elasticsearch.index": ({"with"}, {"index", "id", "document"}),
    "ai.prompt": ({"with", "connector-id"}, {"prompt", "systemPrompt", "schema", "temperature"}),
}


class StepError(Exception):
    pass


class Cancelled(Exception):
    pass


def render(value, context):
    """`{{ }}` gives text, and a whole string in `${{ }}` keeps its type. Undefined keys leave the JSON."""
    if isinstance(value, dict):
        rendered = {name: render(item, context) for name, item in value.items()}
        return {name: item for name, item in rendered.items() if not liquid.is_undefined(item)}
    if isinstance(value, list):
        return [render(item, context) for item in value]
    if not isinstance(value, str):
        return value
    if value.startswith("${{") and value.endswith("}}"):
        template = liquid.parse(value[1:])
        (output,) = template.nodes
        return output.expression.evaluate(liquid.RenderContext(template, globals=context))
    return liquid.render(value, **context)


class FakeKibana(Loopback):
    """`respond(call)` is the connectors' model. An execution runs on its second poll."""

    def __init__(self, search, tls=None):
        super().__init__(tls)
        self.search, self.connectors = search, {"small", "large"}
        self.workflows, self.executions, self.calls = {}, {}, []
        self.respond = judge.respond

    def handle(self, request):
        if request.command != "GET" and "kbn-xsrf" not in request.headers:
            return _error(400, "Request must contain a kbn-xsrf header.")
        steps = request.steps[2:] if request.steps[:1] == ["s"] else request.steps
        body = json.loads(request.text or "{}")
        match request.command, steps:
            case "POST", ["api", "workflows", "workflow"]:
                return self._create(body.get("id", f"workflow-{len(self.workflows)}"), body["yaml"])
            case "GET", ["api", "workflows", "workflow", name] if name in self.workflows:
                return 200, self.workflows[name]
            case "POST", ["api", "workflows", "workflow", name, "run"] if name in self.workflows:
                if not (self.workflows[name]["valid"] and isinstance(body.get("inputs"), dict)):
                    return _error(400, "Workflow is not valid.")
                return 200, {"workflowExecutionId": self.start(name)}
            case "GET", ["api", "workflows", "workflow", name, "executions"]:
                own = [found for found in self.executions.values() if found["workflowId"] == name]
                return 200, {"results": own[::-1], "total": len(own)}
            case "GET", ["api", "workflows", "executions", name] if name in self.executions:
                return 200, self._poll(self.executions[name])
        return _error(404, "Not Found")

    def start(self, workflow):
        name = f"exec-{len(self.executions) + 1}"
        text = self.workflows[workflow]["yaml"]
        self.executions[name] = {"id": name, "status": "pending", "startedAt": STARTED, "yaml": text}
        self.executions[name] |= {"workflowId": workflow, "isTestRun": False}
        return name

    def _create(self, name, text):
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{1,253}[a-z0-9]", name):
            return _error(400, "[request body.id]: invalid")
        if name in self.workflows:
            return _error(409, f"Workflow with id '{name}' already exists")
        definition = yaml.safe_load(text)
        steps = list(_flat(definition["steps"]))
        valid = (
            definition["triggers"] == [{"type": "manual"}]
            and None not in definition["consts"].values()
            and len({step["name"] for step in steps}) == len(steps)
            and all(map(self._is_valid, steps))
        )
        self.workflows[name] = {"id": name, "yaml": text, "valid": valid, "enabled": definition["enabled"]}
        return 200, self.workflows[name]

    def _is_valid(self, step):
        beside, within = _STEPS[step["type"]]
        known = step.keys() <= _COMMON | beside and step.get("with", {}).keys() <= within
        return known and step.get("connector-id", "small") in self.connectors

    def _poll(self, execution):
        if execution["status"] == "pending":
            execution["status"] = "running"
        elif execution["status"] == "running":
            definition = yaml.safe_load(execution["yaml"])
            context = {"consts": definition.get("consts"), "execution": execution, "steps": {}}
            try:
                self._run(definition["steps"], context)
                execution["status"] = "completed"
            except Cancelled:
                execution["status"] = "cancelled"
            except (StepError, ApiError) as error:
                execution |= {"status": "failed", "error": {"type": "Error", "message": str(error)}}
        return execution

    def _run(self, steps, context):
        for step in steps:
            if step["type"] == "foreach":
                for item in render(step["foreach"], context)[:MAX_ITERATIONS]:
                    self._run(step["steps"], context | {"foreach": {"item": item}})
                continue
            handling = step.get("on-failure", {})
            for _ in range(1 + handling.get("retry", {}).get("max-attempts", 0)):
                try:
                    state = {"output": self._act(step, render(step["with"], context)), "error": None}
                    break
                except (StepError, ApiError) as error:
                    state = {"output": None, "error": {"type": "Error", "message": str(error)}}
            context["steps"][step["name"]] = state
            if state["error"] and not handling.get("continue"):
                raise StepError(state["error"]["message"])

    def _act(self, step, given):
        if step["type"] == "elasticsearch.search":
            return self.search.search(given.pop("index"), given)
        if step["type"] == "elasticsearch.index":
            self.search.documents[given["index"]][given["id"]] = given["document"]
            return {"result": "created"}
        call = SimpleNamespace(
            connector=step.get("connector-id"),
            system=given["systemPrompt"],
            user=given["prompt"],
            schema=given["schema"],
            schema_name="Answer" if step["name"] == "answer" else "RubricLevels",
        )
        jsonschema.Draft7Validator.check_schema(call.schema)
        self.calls.append(call)
        return {"content": self.respond(call)}


def _flat(steps):
    for step in steps:
        yield step
        yield from _flat(step.get("steps", []))


def _error(status, message):
    return status, {"statusCode": status, "error": "Error", "message": message}
