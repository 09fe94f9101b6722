"""One tool call by another program's model, through the gate that the agent's own calls pass."""

from collections.abc import Callable

from vaultagent.app.resident.requests import ToolRequest
from vaultagent.app.wiring.agent import Agent
from vaultagent.brain.model import Call
from vaultagent.core.worker import Json
from vaultagent.mind.tools.registry import TOOLS, Toolbox, names_for
from vaultagent.mind.tools.tool import User
from vaultagent.mind.turn.turn import Turn
from vaultagent.web import urls


def answer(agent: Agent, changed: Callable[[], None], request: ToolRequest) -> Json:
    """Run the tool. The answer's `outside` says whether the model has now read outside text.

    Until it has, a link that it passes on counts as the owner's.
    """
    agent.vault.require()
    name, arguments, outside, key = request.name, request.arguments, request.outside, request.key
    if name in TOOLS and TOOLS[name].needs_index:
        agent.catch_up_index()
    url = str(arguments.get("url", "")).strip()
    given = [urls.clean(url)] if urls.is_web(url) and not outside else []
    for one in given:  # a model wrote it, so it may carry what it has read
        agent.kit.web.check_url(one)
    turn = Turn(agent.kit, key, asked=key, given=frozenset(given), outside=outside, unchecked=True)
    with agent.writer.working_on("turn", key):
        result = Toolbox(turn, names_for(User.MCP)).run(Call(key, name, arguments))
    if turn.receipts:
        changed()
    return {"text": result.text, "failed": result.failed, "outside": turn.outside}
