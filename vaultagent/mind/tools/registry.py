"""The allow-list of tools, and the one gate through which a model's call must pass."""

import logging
from collections.abc import Sequence

from pydantic import ValidationError

from vaultagent.brain.model import Call, Result, ToolSpec
from vaultagent.core.errors import Failure, explain
from vaultagent.mind.tools import arithmetic, myself, notes, planning, web
from vaultagent.mind.tools.tool import NeedsApproval, Refused, Tool
from vaultagent.mind.turn import Kit, Turn
from vaultagent.vault import markdown
from vaultagent.web import urls

log = logging.getLogger(__name__)

_TOOLS = (
    Tool(myself.look_at_myself),
    Tool(notes.search),
    Tool(notes.read_note),
    Tool(notes.remember, "own notes"),
    Tool(notes.write_note, "own notes", 3),
    Tool(notes.edit_note, "owner's notes", 5),
    Tool(web.capture_link, "url", 5),
    Tool(myself.revise, "self", 3),
    Tool(myself.view_personality),
    Tool(myself.nudge_personality, "self", 2),
    Tool(myself.set_interests, "self", 1),
    Tool(myself.change_body, "self", 6),
    Tool(myself.intend, "own notes", 1),
    Tool(myself.my_coherence),
    Tool(myself.how_i_am_built),
    Tool(planning.agenda_add, "own notes"),
    Tool(planning.agenda_list),
    Tool(planning.agenda_close, "owner's notes"),
    Tool(planning.wake_me, "own notes", 1),
    Tool(planning.tell_owner, "own notes", 1),
    Tool(arithmetic.calculate),
    Tool(web.check_url, "url", 5),
    Tool(web.web_search, per_turn=4),
    Tool(web.fetch, "url", 5),
)
TOOLS = {tool.name: tool for tool in _TOOLS}
GATHERING = ("search", "read_note", "calculate", "web_search", "fetch")

_MOST_PROPOSALS = 5


def for_conversation(woken: bool) -> list[str]:
    """In a conversation the reply is its voice. Woken alone, it has a tool for that, and cannot
    wake itself again, which could go on for ever.
    """
    return [name for name in TOOLS if name != ("wake_me" if woken else "tell_owner")]


class Toolbox:
    def __init__(self, turn: Turn, names: Sequence[str]) -> None:
        self._turn = turn
        self._tools = {name: TOOLS[name] for name in names if _is_on(name, turn.kit)}

    @property
    def specs(self) -> tuple[ToolSpec, ...]:
        return tuple(tool.spec for tool in self._tools.values())

    def run(self, call: Call) -> Result:
        try:
            return Result(call, self._run(call) or "Nothing.")
        except ValidationError as error:
            wrong = (f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
            return Result(call, f"Wrong arguments. {'; '.join(wrong)[:500]}", True)
        except Refused as refusal:
            return Result(call, str(refusal), True)
        except Exception as error:  # the call's boundary
            if not isinstance(error, Failure):
                log.exception("tool %s", call.name)
            return Result(call, explain(error).render("en"), True)

    def _run(self, call: Call) -> str:
        turn, tool = self._turn, self._tools.get(call.name)
        if tool is None:
            raise Refused("There is no such tool.")
        arguments = tool.arguments.model_validate(call.arguments).model_dump()
        if turn.uses[tool.name] >= tool.per_turn:
            raise Refused("That is enough of this tool for one turn.")
        turn.kit.signal(tool.name)
        try:
            _check(tool, arguments, turn)
            result = tool.run(turn, **arguments)
        except NeedsApproval as reason:
            turn.uses["proposal"] += 1
            if turn.uses["proposal"] > _MOST_PROPOSALS:
                raise Refused("That is enough proposals for one turn.") from None
            path = turn.kit.proposals.put(tool.name, arguments, reason.message, turn.key)
            if not turn.outside:  # or it may not be the agent's own idea
                turn.kit.life.earn(path, "proposal")
            return turn.did("did.proposed", link=markdown.wikilink(path))
        turn.uses[tool.name] += 1
        return result


def _is_on(name: str, kit: Kit) -> bool:
    return {"web_search": kit.browser.can_search, "fetch": kit.browser.is_on}.get(name, True)


def _check(tool: Tool, arguments: dict[str, object], turn: Turn) -> None:
    """A tool that changes the owner's notes asks for approval itself, once its call is sound."""
    if tool.reach == "url":
        url = str(arguments["url"])
        if not urls.is_web(url):
            raise Refused("That is not an http(s) link.")
        if turn.approved or urls.clean(url) in turn.given:
            return
        if turn.outside or not turn.kit.browser.is_on:
            raise NeedsApproval("propose.after_outside" if turn.outside else "propose.new_url")
        turn.kit.browser.check_url(url)
    elif tool.reach == "self" and turn.outside and not turn.approved:
        raise NeedsApproval("propose.after_outside")
