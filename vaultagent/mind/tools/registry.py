"""The table of tools, and the one gate through which a model's call must pass."""

import logging
from collections.abc import Sequence
from urllib.parse import quote

from pydantic import ValidationError

from vaultagent.brain.model import Call, Result
from vaultagent.core.errors import Failure, explain
from vaultagent.mind.tools import agenda, arithmetic, character, notes, web
from vaultagent.mind.tools.owners_words import OwnersWords
from vaultagent.mind.tools.tool import NeedsApproval, Refused, Tool, User
from vaultagent.mind.turn.difference import Action, of_address
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.proposals import Proposal
from vaultagent.mind.turn.turn import Turn
from vaultagent.vault.markup import markdown
from vaultagent.web import urls

log = logging.getLogger(__name__)

_ALSO_MCP, _ALSO_RESEARCH = User.AGENT | User.MCP, User.AGENT | User.RESEARCH
_TOOLS = (
    Tool(character.look_at_myself, users=_ALSO_MCP),
    Tool(notes.search, users=User.ALL, essential=True, needs_index=True),
    Tool(notes.read_note, users=User.ALL, essential=True, needs_index=True),
    Tool(notes.remember, "own notes", users=_ALSO_MCP, essential=True),
    Tool(notes.write_note, "own notes", 3),
    Tool(notes.edit_note, "owner's notes", 5),
    Tool(web.capture_link, "url", 5, users=_ALSO_MCP, needs_resident=True),
    Tool(character.revise, "self", 3),
    Tool(character.view_personality),
    Tool(character.nudge_personality, "self", 2),
    Tool(character.set_interests, "self", 1),
    Tool(character.change_body, "self", 6),
    Tool(character.intend, "own notes", 1),
    Tool(character.my_coherence),
    Tool(character.how_i_am_built),
    Tool(agenda.agenda_add, "own notes", users=_ALSO_MCP, essential=True, needs_resident=True),
    Tool(agenda.agenda_list, users=_ALSO_MCP, essential=True),
    Tool(agenda.agenda_close, "owner's notes", users=_ALSO_MCP),
    Tool(agenda.wake_me, "own notes", 1, User.CONVERSATION),  # or wake-ups could go on for ever
    Tool(agenda.tell_owner, "own notes", 1, User.WAKE_UP),  # a conversation has its reply for that
    Tool(arithmetic.calculate, users=_ALSO_RESEARCH, essential=True),
    Tool(web.check_url, "url", 5),
    Tool(web.web_search, per_turn=4, users=_ALSO_RESEARCH, is_on=lambda kit: kit.web.can_search),
    Tool(web.fetch, "url", 5, users=_ALSO_RESEARCH, is_on=lambda kit: kit.web.is_on),
)
TOOLS = {tool.name: tool for tool in _TOOLS}
PROPOSABLE = [tool.name for tool in _TOOLS if tool.reach not in ("nothing", "own notes")]

# After outside text these make a proposal, or store something as outside text.
_GUARDED = (
    *(tool.name for tool in _TOOLS if tool.reach == "self"),
    *("remember", "intend", "agenda_add", "agenda_close", "wake_me", "check_url", "capture_link"),
)
FOR_A_REQUEST = (*_GUARDED, "agenda_list", "view_personality")

_OF_THE_WEB = ("fetch", "web_search", "check_url")
_MOST_PROPOSALS = 5


def names_for(user: User) -> list[str]:
    """The tools that `user` is offered while they are on, in the order in which it sees them."""
    tools = [tool for tool in _TOOLS if user in tool.users]
    if user is User.MCP:  # another program comes for the vault, so the agent's state goes last
        tools.sort(key=lambda tool: tool.run is character.look_at_myself)
    return [tool.name for tool in tools]


class Toolbox:
    """Runs a model's calls in one turn. Of the tools in `names`, it has those that are on."""

    def __init__(self, turn: Turn, names: Sequence[str], owner: OwnersWords | None = None) -> None:
        """A conversation and a task have their `owner`'s words."""
        self._turn, self._owner = turn, owner
        self._has_looked_outside = turn.outside and owner is None  # by its own choice
        self._has_saved_text = False  # outside text from the vault, and not from the web
        self._has_begun = False
        self._used_first_hand: set[str] = set()
        self._tools = {name: TOOLS[name] for name in names if TOOLS[name].is_on(turn.kit)}
        self.specs = tuple(tool.spec for tool in self._tools.values())

    def run(self, call: Call) -> Result:
        self._has_saved_text |= self._turn.outside and not self._has_begun  # from the prompt
        self._has_begun = True
        result = self._result_of(call)
        if "<outside>" in result.text:  # a refusal, too, may show some
            self._has_looked_outside = True
            self._has_saved_text |= call.name not in _OF_THE_WEB
        return result

    def _result_of(self, call: Call) -> Result:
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
        if done := self._at_owners_word(tool, arguments):
            return done
        if turn.uses[tool.name] >= tool.per_turn:
            raise Refused("That is enough of this tool for one turn.")
        turn.kit.signal(tool.name)
        is_first_hand = not turn.outside
        try:
            _check(tool, arguments, turn)
            result = tool.run(turn, **arguments)
        except NeedsApproval as needed:
            result = _proposed(turn, tool, needed.proposal, not self._has_looked_outside)
        else:
            turn.uses[tool.name] += 1
            if is_first_hand and tool.name in _GUARDED:
                self._used_first_hand.add(tool.name)
        finally:
            self._has_looked_outside |= tool.run is web.fetch and turn.outside
        if tool.reach == "nothing" and not tool.needs_index:  # so that a reply may quote it
            turn.seen.other_texts.append(result)
        return result

    def _at_owners_word(self, tool: Tool, arguments: dict[str, object]) -> str | None:
        """The result, if the owner's request was carried out in the place of this call."""
        turn, owner = self._turn, self._owner
        if owner is None:
            return None
        if tool.run is web.web_search and self._has_saved_text:
            turn.kit.web.check(query := str(arguments["query"]))
            owner.check_query(query)
        is_given = "url" in arguments and _is_given(str(arguments["url"]), turn)
        is_held = turn.outside or (tool.reach == "url" and not turn.kit.web.is_on)
        if tool.name in _GUARDED and is_held and not is_given:
            return owner.instead_of(tool, self._used_first_hand)
        return None


def proposal_for(kit: Kit, name: str, given: object, job: str) -> Proposal | None:
    """What a call would change, if it is valid and changes anything. Nothing is done."""
    if name in PROPOSABLE:
        tool, turn = TOOLS[name], Turn(kit, job, outside=True)  # so that it must ask for approval
        try:
            arguments = tool.arguments.model_validate(given).model_dump()
            _check(tool, arguments, turn)
            tool.run(turn, **arguments)
        except NeedsApproval as needed:
            return needed.proposal
        except (Refused, ValidationError):
            return None
    return None


def _proposed(turn: Turn, tool: Tool, proposal: Proposal, own_idea: bool) -> str:
    kit = turn.kit
    turn.uses["proposal"] += 1
    if turn.uses["proposal"] > _MOST_PROPOSALS:
        raise Refused("That is enough proposals for one turn.")
    path = kit.proposals.add(tool.name, proposal, turn.key)
    if own_idea:  # one that follows a look at outside text may be a page's idea
        kit.inner_state.record_receipt(path, "proposal")
    shown = kit.proposals.shown(proposal)
    receipt = turn.add_receipt("did.proposed", link=markdown.wikilink(path), shown=shown)
    if proposal.change.path and (note := kit.notes.peek(proposal.change.path)):
        turn.drew_on(note.path, "\n".join(proposal.change.old))
        if proposal.change.old and note.holds_outside_text:
            shown = turn.wrap_untrusted(shown)
    return f"{receipt}\n\n{shown}"


def _check(tool: Tool, arguments: dict[str, object], turn: Turn) -> None:
    """Judge the URL that a tool is given. A tool that changes a note asks for approval itself."""
    if tool.reach != "url":
        return
    url = str(arguments["url"])
    if not urls.is_web(url):
        raise Refused("That is not an http(s) link.")
    if _is_given(url, turn):
        return
    if turn.outside or not turn.kit.web.is_on:
        # The turn that wanted to read a page is over by the tick, so the page goes to the library.
        action: Action = "check" if tool.run is web.check_url else "capture"
        why = "propose.after_outside" if turn.outside else "propose.new_url"
        raise NeedsApproval(why, of_address(action, _spelled_out(urls.clean(url))))
    turn.kit.web.check_url(url)


def _is_given(url: str, turn: Turn) -> bool:
    return urls.is_web(url) and urls.clean(url) in turn.given


def _spelled_out(url: str) -> str:
    """The URL with its invisible characters quoted, so that the owner sees all of it."""
    return "".join(one if one.isprintable() else quote(one, errors="replace") for one in url)
