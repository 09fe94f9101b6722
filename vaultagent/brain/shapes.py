"""Ask a model for an answer of a given shape."""

from dataclasses import replace
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from vaultagent.brain.errors import Garbled
from vaultagent.brain.loop import with_second_try
from vaultagent.brain.model import Model, Request, Schema
from vaultagent.core.wording import Message

Shape = TypeVar("Shape", bound=BaseModel)
TEXT: Schema = {"type": "string"}


def closed(**fields: object) -> Schema:
    """An object within what structured output accepts: all required, and nothing else."""
    shape = {"type": "object", "properties": fields, "required": list(fields)}
    return shape | {"additionalProperties": False}


def ask_for(model: Model, request: Request, shape: type[Shape]) -> Shape:
    """A request with no schema gets the shape's. An answer that does not fit is asked for again."""

    def attempt(asked: Request) -> Shape:
        try:
            return shape.model_validate_json(model.complete(asked).text)
        except ValidationError as error:
            raise Garbled(Message("brain.garbled")) from error

    return with_second_try(attempt, replace(request, schema=request.schema or schema_of(shape)))


def schema_of(shape: type[BaseModel]) -> Schema:
    whole = shape.model_json_schema()

    def bare(part: dict[str, Any]) -> Schema:
        if "$ref" in part:
            return bare(whole["$defs"][part["$ref"].rpartition("/")[2]])
        if part["type"] == "object":
            return closed(**{name: bare(one) for name, one in part["properties"].items()})
        kept = {key: part[key] for key in ("type", "enum") if key in part}
        return kept | ({"items": bare(part["items"])} if "items" in part else {})

    return bare(whole)
