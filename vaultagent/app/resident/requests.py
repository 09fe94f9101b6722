"""What commands ask of the resident. These are the JSON on the socket, so rename nothing."""

from collections.abc import Sequence
from dataclasses import dataclass

from vaultagent.core.worker import Json, SocketRequest


class StatusRequest(SocketRequest):
    ask = "status"


class BeatRequest(SocketRequest):
    ask = "beat"


class SleepRequest(SocketRequest):
    ask = "sleep"


class BrainTrialRequest(SocketRequest):
    ask = "brain"


class ReindexRequest(SocketRequest):
    ask = "reindex"


class ForgetRequest(SocketRequest):
    ask = "forget"


@dataclass(frozen=True)
class SayRequest(SocketRequest):
    ask = "say"
    key: str  # of the message, which the command has saved
    alone: bool  # no resident runs, so nothing has kept the index up to date


@dataclass(frozen=True)
class ToolRequest(SocketRequest):
    ask = "tool"
    name: str
    arguments: Json
    outside: bool  # the calling model has read outside text
    key: str  # a call that is asked again is done once


@dataclass(frozen=True)
class RelatedRequest(SocketRequest):
    ask = "related"
    paths: Sequence[str]  # new notes, which are to get their related links now


@dataclass(frozen=True)
class SearchRequest(SocketRequest):
    ask = "search"
    query: str
    first: bool  # only the first query of a batch waits for the index to catch up
    limit: int
    folders: Sequence[str]
    tags: Sequence[str]
    kinds: Sequence[str]
    since: str | None  # an ISO date, like `until`
    until: str | None
    where: Sequence[Sequence[str]] = ()  # a property's name and value
