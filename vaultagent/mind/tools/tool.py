"""`Tool`, a row of the registry's table, and the two ways in which a tool declines a call."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, create_model

from vaultagent.brain.model import ToolSpec
from vaultagent.brain.shapes import schema_of
from vaultagent.core.wording import Message
from vaultagent.mind.turn.difference import Difference
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.proposals import Proposal

# What a tool can affect, which decides when it needs the owner's approval.
Reach = Literal["nothing", "own notes", "self", "url", "owner's notes"]


class User(Flag):
    """Whose model is offered a tool."""

    CONVERSATION = auto()
    WAKE_UP = auto()  # a turn that the agent scheduled for itself
    RESEARCH = auto()  # a task, while it gathers its findings
    MCP = auto()  # another program
    AGENT = CONVERSATION | WAKE_UP
    ALL = AGENT | RESEARCH | MCP


class Refused(Exception):
    """The call was wrong in a way that the model can put right."""


class NeedsApproval(Exception):
    """The call becomes this proposal. `why` is the key of the reason."""

    def __init__(self, why: str, change: Difference, remark: Message | None = None) -> None:
        super().__init__(why)
        self.proposal = Proposal(Message(why), change, remark)


@dataclass(frozen=True)
class Tool:
    """`run` takes the turn, then the model's arguments, and returns text for the model."""

    run: Callable[..., str]
    reach: Reach = "nothing"
    per_turn: int = 12
    users: User = User.AGENT
    is_on: Callable[[Kit], bool] = lambda kit: True
    essential: bool = False  # offered even to a model whose window has no room for all the tools
    needs_index: bool = False  # so an MCP call first brings the index up to date
    needs_resident: bool = False  # so an MCP caller is told when the agent is not running

    @property
    def name(self) -> str:
        return self.run.__name__

    @cached_property
    def arguments(self) -> type[BaseModel]:
        parameters = list(inspect.signature(self.run).parameters.values())[1:]
        fields: dict[str, Any] = {
            one.name: (one.annotation, ... if one.default is one.empty else one.default)
            for one in parameters
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)
        return create_model(self.name, __config__=config, **fields)

    @cached_property
    def spec(self) -> ToolSpec:
        """What a model is told. The arguments' bounds are left out, since each call pays for it."""
        shapes = schema_of(self.arguments)["properties"]
        required = [name for name, one in self.arguments.model_fields.items() if one.is_required()]
        described = " ".join((self.run.__doc__ or "").split())
        schema = {"type": "object", "properties": shapes, "required": required}
        return ToolSpec(self.name, described, schema, self.essential)
