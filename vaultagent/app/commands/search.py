"""`search` and `reindex`."""

import json
import sys
from enum import StrEnum
from typing import Annotated, Any

import typer

from vaultagent.app import terminal
from vaultagent.app.command_base import FoundVault, JsonOption, agent_for
from vaultagent.app.install import skeleton
from vaultagent.app.resident.client import ResidentClient
from vaultagent.app.resident.requests import ReindexRequest, SearchRequest
from vaultagent.app.wiring.agent import Agent
from vaultagent.search.entries import KINDS
from vaultagent.text import dates, encoding

NoteKind = StrEnum("NoteKind", KINDS)  # type: ignore[misc]


def search(
    query: Annotated[
        list[str],
        typer.Argument(help="With -, each input line is a query and each output line its JSON."),
    ],
    vault: FoundVault = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="How many hits.")] = 10,
    as_json: JsonOption = False,
    folder: Annotated[list[str] | None, typer.Option(help="Only in this folder.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Only notes with this tag.")] = None,
    kind: Annotated[list[NoteKind] | None, typer.Option(help="Only this kind of note.")] = None,
    since: Annotated[str | None, typer.Option(help="From this day, month or year.")] = None,
    until: Annotated[str | None, typer.Option(help="Up to this day, month or year.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Only notes with this property.")
    ] = None,
) -> None:
    """Find passages by their words and their meaning, in English or Spanish."""
    first_day = since and _span(since, "--since").first.isoformat()
    last_day = until and _span(until, "--until").last.isoformat()
    stated = [_property(one) for one in where or []]
    filters = (folder or [], tag or [], kind or [], first_day, last_day, stated)
    batch = query == ["-"]
    with agent_for(vault) as agent, ResidentClient(agent) as client:
        skeleton.check_format(agent.vault)
        told: set[str] = set()
        lines = (encoding.decode(line).strip() for line in sys.stdin.buffer) if batch else ()
        for number, text in enumerate(lines if batch else [" ".join(query)]):
            answer = client.ask_with_bar(SearchRequest(text[:10_000], not number, limit, *filters))
            if not number or answer["warnings"]:
                _warn(agent, answer, told)
            if not batch and answer["hits"] and not any(hit["near"] for hit in answer["hits"]):
                terminal.err(agent.say("search.nothing_near"))
            if batch or as_json:
                terminal.out(json.dumps(answer["hits"], indent=None if batch else 2))
            elif answer["hits"]:
                from vaultagent.app.commands import search_output  # rich is slow to load

                search_output.show(agent.vault.root.name, text, answer["hits"])
            else:
                terminal.err(agent.say("search.nothing"))


def reindex(vault: FoundVault = None) -> None:
    """Throw the search index away and build it again. The vault is only read."""
    with agent_for(vault) as agent, ResidentClient(agent) as client:
        skeleton.check_format(agent.vault)
        answer = client.ask_with_bar(ReindexRequest())
        terminal.out(agent.say("search.rebuilt", **answer["index"]))
        for warning in answer["warnings"]:
            terminal.err(warning)
        if answer["warnings"]:
            raise typer.Exit(1)


def _warn(agent: Agent, answer: dict[str, Any], told: set[str]) -> None:
    index, warnings = answer["index"], list(answer["warnings"])
    if index["progress"] and index["progress"]["stage"] == "indexing":
        warnings.append(agent.say("search.still_reading"))
    elif agent.index.by_meaning and index["awaited"] and not warnings:
        share = index["embedded"] / (index["embedded"] + index["awaited"])
        key = "search.filling" if index["progress"] else "search.unfilled"
        warnings.append(agent.say(key, percent=int(100 * share)))
    for warning in warnings:
        if warning not in told:
            told.add(warning)
            terminal.err(warning)


def _property(typed: str) -> tuple[str, str]:
    key, equals, value = typed.partition("=")
    if not equals or not key.strip():
        raise typer.BadParameter('give KEY=VALUE, such as "author=Ana Ruiz"', param_hint="--where")
    return key.strip(), value.strip()


def _span(typed: str, flag: str) -> dates.DateRange:
    if span := dates.span_of(typed):
        return span
    raise typer.BadParameter("give a date such as 2031-04-05, 2031-04 or 2031", param_hint=flag)
