"""The Kibana Workflow that evaluates a release.

Kibana reads every string under `with` as a Liquid template, and never reads again what a template put
in. So no case or document is written into the workflow: they come from indices. Prompts are escaped.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

import yaml
from pydantic import ValidationError

from goldlist.elastic.documents import Searchable
from goldlist.elastic.rows import CATEGORIES
from goldlist.elastic.server import Json
from goldlist.records.base import Record

PAGE = 200
"""Cases to a search. Kibana stops a loop at 2,000 turns, and limits the size of a step's output."""

_CASE = "foreach.item._source"
_HITS = "steps.retrieve.output.hits.hits"
_ANSWER = "steps.answer.output.content.answer"
_VERDICT = "steps.judge.output.content"
_INERT = '| replace: "<", "&lt;"'
_RETRY = {"retry": {"max-attempts": 3, "delay": "5s"}}


class Constants(Record):
    """The workflow's `consts`: all that is needed to read an execution of it back as a run."""

    version: str
    target: str
    judge: str
    results_index: str
    text_field: str
    doc_field: str
    """Empty where `_id` names the document. Kibana refuses a constant that is null."""
    prompt_hashes: dict[str, str]
    scores: dict[str, dict[str, dict[str, float | None]]]
    """By a case's `kind`, then by each metric that applies to it, then by level."""


@dataclass(frozen=True)
class Prompt:
    system: str
    schema: Json
    connector: str | None


@dataclass(frozen=True)
class Evaluation:
    name: str
    constants: Constants
    cases_index: str
    cases: int
    knowledge: Searchable
    top_k: int
    answer: Prompt
    judge: Prompt


def write_workflow(evaluation: Evaluation) -> str:
    pages = [{"start": start, "end": start + PAGE} for start in range(0, evaluation.cases, PAGE)]
    each_case = _loop("each_case", "steps.cases.output.hits.hits", _case_steps(evaluation))
    workflow = {
        "name": evaluation.name,
        "description": "Written by goldlist. Retrieves, answers and judges each case of a release.",
        "enabled": True,
        "tags": ["goldlist"],
        "triggers": [{"type": "manual"}],
        "settings": {"timeout": "48h"},
        "consts": {**evaluation.constants.model_dump(), "pages": pages},
        "steps": [_loop("each_page", "consts.pages", [_load_cases(evaluation), each_case])],
    }
    return yaml.dump(workflow, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)


def read_constants(text: str) -> Constants | None:
    """None if goldlist did not write this workflow."""
    try:
        constants = yaml.safe_load(text)["consts"]
        return Constants.model_validate({name: constants[name] for name in Constants.model_fields})
    except (yaml.YAMLError, ValidationError, KeyError, TypeError):
        return None


def literal(value: Any) -> Any:
    """Templates that render as `value`. A leading `$` could turn one into an expression."""
    if isinstance(value, dict):
        return {name: literal(item) for name, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    return re.sub(r"\{(?=[{%])|^\$(?=\{)", r'{{ "\g<0>" }}', value) if isinstance(value, str) else value


def _loop(name: str, items: str, steps: list[Json]) -> Json:
    return {"name": name, "type": "foreach", "foreach": _typed(items), "steps": steps}


def _load_cases(evaluation: Evaluation) -> Json:
    positions = {"gte": _text("foreach.item.start"), "lt": _text("foreach.item.end")}
    filters = [{"term": {"version": _text("consts.version")}}, {"range": {"position": positions}}]
    search = {"index": evaluation.cases_index, "query": {"bool": {"filter": filters}}, "size": PAGE}
    return {"name": "cases", "type": "elasticsearch.search", "with": search, "on-failure": _RETRY}


def _case_steps(evaluation: Evaluation) -> list[Json]:
    """A step that fails leaves its error in the case's row, and the other cases go on."""
    knowledge = evaluation.knowledge
    search = {"index": knowledge.index, **knowledge.body(_text(f"{_CASE}.query"), evaluation.top_k)}
    passages = (
        f"{{% for hit in {_HITS} %}}"
        f'<passage id="p{_text("forloop.index")}">\n'
        f"{_text(f'{_field_of_hit(knowledge.text)} {_INERT}')}\n</passage>\n"
        "{% endfor %}"
    )
    asked = passages + _text(f"{_CASE}.prompt.asked")
    reply = f"<reply>\n{_text(f'{_ANSWER} {_INERT}')}\n</reply>"
    steps = [
        {"name": "retrieve", "type": "elasticsearch.search", "with": search},
        _ask("answer", evaluation.answer, asked),
        _ask("judge", evaluation.judge, "\n".join([asked, _text(f"{_CASE}.prompt.expected"), reply])),
        {"name": "save", "type": "elasticsearch.index", "with": _result(evaluation)},
    ]
    return [step | {"on-failure": _RETRY | {"continue": True}} for step in steps]


def _field_of_hit(path: str) -> str:
    """A dotted name may be one key, or a path through objects."""

    def lookup(keys: list[str]) -> str:
        return "hit._source" + "".join(f"[{json.dumps(key, ensure_ascii=False)}]" for key in keys)

    return f"{lookup([path])} | default: {lookup(path.split('.'))}" if "." in path else lookup([path])


def _ask(name: str, prompt: Prompt, text: str) -> Json:
    connector = {"connector-id": prompt.connector} if prompt.connector else {}
    given = {"systemPrompt": literal(prompt.system), "prompt": text, "schema": literal(prompt.schema)}
    return {"name": name, "type": "ai.prompt", **connector, "with": given}


def _result(evaluation: Evaluation) -> Json:
    metrics = dict.fromkeys(name for kind in evaluation.constants.scores.values() for name in kind)
    document = {
        "@timestamp": _typed("execution.startedAt"),
        "run": _text("execution.id"),
        **{name: _text(f"consts.{name}") for name in ("version", "target", "judge")},
        **{name: _typed(f"{_CASE}.{name}") for name in ("qid", "question", *CATEGORIES)},
        "ground_truth": _typed(f"{_CASE}.answer"),
        "candidate": _typed(_ANSWER),
        "scores": {
            name: _typed(f"consts.scores[{_CASE}.kind].{name}[{_VERDICT}.{name}_level]") for name in metrics
        },
        "raw": {
            "hits": _typed(_HITS),
            "verdict": _typed(_VERDICT),
            "errors": {step: _typed(f"steps.{step}.error") for step in ("retrieve", "answer", "judge")},
        },
    }
    name = f"{_text('execution.id')}:{_text(f'{_CASE}.position')}"
    return {"index": evaluation.constants.results_index, "id": name, "document": document}


def _text(expression: str) -> str:
    return f"{{{{ {expression} }}}}"


def _typed(expression: str) -> str:
    return f"${_text(expression)}"


class _Dumper(yaml.SafeDumper):
    """Writes prompts as blocks, and uses no anchors."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Kibana reads YAML 1.2, in which 1e3 and 0o7 are numbers; PyYAML would leave them bare.
        style = "|" if "\n" in data else "'" if re.match(r"[-+.]?\d", data) else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)
