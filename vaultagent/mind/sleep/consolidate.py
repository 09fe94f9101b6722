"""The one call to the model in a sleep. An item of its answer that is unsound is dropped."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from vaultagent.brain.model import Asked, Model, Request
from vaultagent.brain.shapes import ask_for, schema_of
from vaultagent.core.cache import digest
from vaultagent.mind.beat import dated_lines
from vaultagent.mind.beat.ask_model import one_line
from vaultagent.mind.beat.log import add_line
from vaultagent.mind.memory.episodes import Episode, made_from
from vaultagent.mind.sleep.knowledge import Fact, Knowledge
from vaultagent.mind.sleep.plan import SleepPlan, is_written
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche import appraisal
from vaultagent.search.passages import without_markup
from vaultagent.vault.layout import LESSONS, LEXICON
from vaultagent.vault.note import Note

_CHARACTERS_A_SECOND = 40  # a small model on two cores reads about twice as many
_MOST_LESSONS, _MOST_FACTS, _MOST_PHRASES = 3, 8, 2
_PHRASE_WORDS = 4
_LEXICON_PHRASES = 1_000

Item = TypeVar("Item", bound=BaseModel)


class _Lesson(BaseModel):
    text: str
    episodes: list[int]


class _Consolidation(BaseModel):
    lessons: list[_Lesson]
    facts: list[Fact]
    journal: str
    journal_episodes: list[int]
    new_intention: str
    retire_intentions: list[int]
    praise: list[str]
    reproach: list[str]


class _Unchecked(BaseModel, extra="allow"):
    pass


def by_model(kit: Kit, model: Model, shown: Sequence[Episode], plan: SleepPlan) -> str:
    """Adds to the plan, and returns the journal's entry. Raises NoRoom for too many episodes."""
    knowledge = Knowledge(kit)
    own = [one for one in kit.intentions.open() if not one.holds_outside_text]
    episodes = (f"{one.day or ''} {without_markup(one.words)}" for one in shown)
    goals = (dated_lines.shown_topic(kit, one) for one in own)
    parts = {
        "episodes": (f"[{at}] {line}" for at, line in enumerate(episodes, 1)),
        "knowledge": knowledge.shown(),
        "intentions": (f"[{at}] {line}" for at, line in enumerate(goals, 1)),
    }
    tagged = ("\n".join([f"<{name}>", *lines, f"</{name}>"]) for name, lines in parts.items())
    asked = "\n\n".join(tagged)
    seconds = max(300, kit.vault.settings.turn_seconds, len(asked) / _CHARACTERS_A_SECOND)
    steps = (Asked(f"{kit.owner_time.today()}\n\n{asked}"),)
    request = Request(kit.prompt("sleep"), steps, schema=schema_of(_Consolidation), seconds=seconds)
    fitted = Fitted(model, kit, whole="<episodes>" if len(shown) > 1 else "")
    answer: dict[str, Any] = ask_for(fitted, request, _Unchecked).model_extra or {}
    if remarks := fitted.remarks():
        add_line(kit, " ".join(remarks))
    # The entry is likely to tell of whatever taught something, even if it does not say so.
    told = _cited(_of_type(int, answer.get("journal_episodes")), shown, 20)
    for lesson in _sound(_Lesson, answer.get("lessons"), plan)[:_MOST_LESSONS]:
        told += (causes := _cited(lesson.episodes, shown))
        _learn(kit, lesson.text, causes, plan)
    for fact in _sound(Fact, answer.get("facts"), plan)[:_MOST_FACTS]:
        told += (causes := _cited(fact.episodes, shown))
        if not (causes and knowledge.take(fact, made_from(causes), plan)):
            plan.count("dropped")
    retired = _of_type(int, answer.get("retire_intentions"))
    _intend(kit, own, retired, answer.get("new_intention"), plan)
    for tone in ("praise", "reproach"):
        _extend_lexicon(kit, tone, _of_type(str, answer.get(tone)), shown, plan)
    entry = one_line(kit, "".join(_of_type(str, [answer.get("journal")])), 1500)
    return entry and entry + made_from(told)


def _sound(shape: type[Item], items: object, plan: SleepPlan) -> list[Item]:
    found = []
    for item in items if isinstance(items, list) else ():
        try:
            found.append(shape.model_validate(item))
        except ValidationError:
            plan.count("dropped")
    return found


def _of_type(kind: type[Any], items: object) -> list[Any]:
    return [item for item in items if type(item) is kind] if isinstance(items, list) else []


def _cited(numbers: Sequence[int], shown: Sequence[Episode], most: int = 6) -> list[Episode]:
    return [shown[at - 1] for at in dict.fromkeys(numbers) if 1 <= at <= len(shown)][:most]


def _learn(kit: Kit, text: str, causes: list[Episode], plan: SleepPlan) -> None:
    today, words = kit.owner_time.today(), one_line(kit, text, 400)
    path = f"{LESSONS}/{today:%Y-%m}.md"
    if not causes or not words or is_written(kit, path, words):
        return plan.count("dropped")
    links = ", ".join(filter(None, (one.link for one in causes)))
    cited = made_from(one for one in causes if not (one.id and one.link))
    line = f"- {today} {words} ({links}){cited} ^l-{digest(plan.key, words)[:10]}"
    plan.of(path, "").lines.append(line)
    return plan.count("lessons")


def _intend(kit: Kit, own: list[Note], retired: list[int], goal: object, plan: SleepPlan) -> None:
    ended = [note for at, note in enumerate(own, 1) if at in retired]
    for note in ended:
        plan.of(note.path).values["agent_status"] = "retired"
        plan.count("intentions")
    if isinstance(goal, str) and goal.strip() and kit.intentions.room() + len(ended) > 0:
        plan.of(*kit.intentions.draft(goal, plan.key, outside=False))
        plan.count("intentions")


def _extend_lexicon(
    kit: Kit, tone: str, phrases: list[str], shown: Sequence[Episode], plan: SleepPlan
) -> None:
    """Only words that the owner really used, and that the lexicon lacks."""
    need_notes = kit.inner_state.need_notes
    known, last = need_notes.lexicon(), need_notes.last_line_of(tone)
    said = [f" {appraisal.normalised(text)} " for text in _owners_words(shown)]
    new = [
        re.sub(r"[^\w' ]", "", " ".join(phrase.lower().split())).strip()
        for phrase in phrases
        if len(bare := appraisal.normalised(phrase)) > 2
        and len(bare.split()) <= _PHRASE_WORDS
        and bare not in known
        and any(f" {bare} " in text for text in said)
    ][:_MOST_PHRASES]
    if any(new) and last and len(known) < _LEXICON_PHRASES:
        plan.of(LEXICON).swaps[last] = ", ".join([last, *filter(None, new)])
        plan.count("words", len(new))


def _owners_words(shown: Sequence[Episode]) -> Iterator[str]:
    """Of an exchange, only the first quotation is theirs."""
    for one in shown:
        if one.is_owners:
            yield one.text
        else:
            yield from re.findall(r"\A[^“«]*[“«](.*?)[”»]", one.text)
