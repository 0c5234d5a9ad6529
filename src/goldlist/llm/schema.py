"""The JSON Schema that is sent for a reply, and the reading of that reply."""

from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from goldlist.errors import explain
from goldlist.llm.request import ReplyError, Request, T
from goldlist.llm.wire import Completion


class _Strict(GenerateJsonSchema):
    """Every field required and no others, as strict modes demand. Titles and defaults only cost tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        return True

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        generated = super().model_schema(schema)
        generated.pop("title", None)
        return {**generated, "additionalProperties": False}


@lru_cache(maxsize=256)
def reply_schema(model: type[BaseModel]) -> dict[str, Any]:
    return {"title": model.__name__, **model.model_json_schema(schema_generator=_Strict)}


def read_reply(request: Request[T], completion: Completion) -> T:
    if completion.stop == "refused":
        raise ReplyError("refused", "the model declined to answer", completion.text)
    if completion.stop == "truncated":
        raise ReplyError("truncated", "the reply hit the output token limit", completion.text)
    # Models that no schema constrains put thoughts or a code fence around the JSON.
    text = completion.text.strip()
    if not text.startswith("{"):
        text = text.split("</think>", 1)[-1]
        text = text[max(text.find("{"), 0) : text.rfind("}") + 1]
    try:
        reply = request.schema.model_validate_json(text)
        if request.check:
            request.check(reply)
    except ValueError as error:
        detail = explain(error) if isinstance(error, ValidationError) else str(error)
        raise ReplyError("invalid", detail, completion.text) from None
    return reply
