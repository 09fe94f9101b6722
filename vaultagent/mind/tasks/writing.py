"""A task's result is written from its evidence by a model with no tools, and then checked."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from vaultagent.brain import loop
from vaultagent.brain.model import Asked, Model, Reply, Request
from vaultagent.brain.prompts import enclosed
from vaultagent.core.errors import Failure
from vaultagent.core.wording import Message
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.tasks import verdict
from vaultagent.mind.tasks.evidence import TaskEvidence, sized
from vaultagent.mind.turn.checking import checked
from vaultagent.mind.turn.citations import Cited
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.named_notes import Loaded
from vaultagent.mind.turn.turn import Turn

_ANSWER_TOKENS = 12_000


@dataclass(frozen=True)
class ResultText:
    cited: Cited
    remarks: tuple[str, ...]  # for the owner: what the writer lacked, and what failed the check
    urls: tuple[str, ...]  # the pages that it cites, of those that it was shown
    named: tuple[str, ...]  # the paths of the notes that the owner named


class Unwritten(Exception):
    """The model says that it cannot write this. `told` is its reason, as safe Markdown."""

    def __init__(self, told: str) -> None:
        super().__init__(told)
        self.told = told


def write(
    turn: Turn,
    model: Model,
    task: str,
    brief: str,
    findings: Mapping[str, str],
    evidence: TaskEvidence,
) -> ResultText:
    """Raises Unwritten, or a Failure for a text that is no result."""
    kit = turn.kit
    gathered = "\n\n".join(f"## {question}\n{found}" for question, found in findings.items())
    # The brief was never checked, so it must not count as a source of quotations.
    notes = [f"{kit.prompt('write_brief')}\n{enclosed('outside', brief)}"] if brief else []
    if gathered:
        notes.append(f"{kit.prompt('write_findings')}\n{turn.wrap_untrusted(gathered)}")

    def ask(model: Model, loaded: Loaded) -> ResultText:
        asked = [loaded.text, *notes, f"<task>\n{task}\n</task>", kit.prompt("write_now")]
        return _written(turn, Fitted(model, kit), "write", asked, loaded)

    return sized(turn, model, evidence, ask)


def revise(
    turn: Turn,
    model: Model,
    task: str,
    now: str,
    own: list[str],
    change: str,
    evidence: TaskEvidence,
) -> ResultText:
    """`own` are the owner's words in the text `now`. Only the evidence gives way to a small
    window, since what was cut from the text would be missing from its revision.
    """
    kit = turn.kit
    asked = [f"{kit.prompt('revise_task')}\n<task>\n{task}\n</task>"]
    asked.append(f"{kit.prompt('revise_text')}\n{turn.wrap_untrusted(now)}")
    if own:
        asked.append("\n".join([kit.prompt("revise_own"), turn.wrap_untrusted("\n".join(own))]))
    asked += [f"{kit.prompt('revise_change')}\n<task>\n{change}\n</task>", kit.prompt("revise_now")]

    def ask(model: Model, loaded: Loaded) -> ResultText:
        return _written(turn, model, "revise", [loaded.text, *asked], loaded)

    return sized(turn, model, evidence, ask, least_share=0)


def _written(turn: Turn, model: Model, role: str, asked: list[str], loaded: Loaded) -> ResultText:
    kit, prompt = turn.kit, "\n\n".join(filter(None, asked))
    seconds = kit.vault.settings.turn_seconds
    system = f"{kit.prompt(role)}\n\n{kit.prompt('how_to_cite')}"
    request = Request(
        system, (Asked(prompt),), effort="high", tokens=_ANSWER_TOKENS, seconds=seconds
    )
    text = verdict.without_preamble(loop.worded(model, request))
    remarks = [*loaded.remarks, *(model.remarks() if isinstance(model, Fitted) else ())]
    if (lack := verdict.lack_in(text)) == "unable":
        raise Unwritten("\n\n".join([checked(turn, text).markdown, *remarks]))
    if lack:
        raise Failure(Message("task.empty"))

    def again(complaint: str) -> str:
        """A second text that is no result leaves the first, to be marked."""
        answered = replace(request, steps=(*request.steps, Reply(text)))
        second = loop.again(model, answered, complaint, seconds)
        return "" if verdict.lack_in(second) else verdict.without_preamble(second)

    cited = checked(turn, text, again, top_heading=2)
    if cited.misquoted and not cited.quoted:
        raise Failure(Message("task.invented"))
    if cited.faults:
        remarks.append(kit.say("task.faults", count=cited.faults))
    urls = tuple(url for url in links_in(cited.markdown) if url.rstrip("/") in prompt)
    return ResultText(cited, tuple(remarks), urls, loaded.paths)
