"""The lines that the owner adds under a finished task, and whether they ask for a change."""

import re
from dataclasses import dataclass
from itertools import pairwise

from pydantic import BaseModel

from vaultagent.brain.model import Asked, Model, Request
from vaultagent.brain.shapes import ask_for
from vaultagent.core.cache import digest
from vaultagent.core.wording import phrasings
from vaultagent.mind.turn.kit import Kit
from vaultagent.text.time_phrases import folded
from vaultagent.vault.note import Note

_OUTCOME = re.compile(r"(?m)^> \[!info\] \d{4}-\d\d-\d\d .*(?:\n>.*)*")
_COMMENT = re.compile(r"(?s)%%.*?(?:%%|\Z)")
_NO_WORDS = re.compile(r"\s*[-*+] \[[^ \]]\] .*|(?:\W|\d|_|#[\w/-]+|\^[\w-]+|\w+:: .*)*+")
_PLEASANTRY = re.compile(
    r"(?:\W*+(?:thanks?|thank you|thx|ty|cheers|ok|okay|great|good|nice|perfect|lovely|excellent"
    r"|awesome|brilliant|done|read|seen|noted|very|really|much|so|a lot|many|well|work|job|love"
    r"|looks?|this|that|that's|it|it's|is|just what i (?:needed|wanted)|better|gracias|muchas|mil"
    r"|muchisimas|vale|genial|perfecto|estupendo|excelente|bien|muy|buen|trabajo|hecho|leido|visto"
    r"|me (?:gusta|encanta)|esta|asi|mucho|mejor|ha quedado)\b)*+\W*"
)
_POLITE = (
    r"(?:^|[.,;!:] )\W*(?:(?:please|now|also|and|but|can you|could you|would you|por favor|ahora"
    r"|tambien|y|pero|puedes|podrias|es|it is|it's)[, ]+)*"
)
_ADDING = r"(?:add(?! to\b| this\b| it\b)|include|append|anad[ei]\w*|agreg\w+|inclu(?:ye|ir)\w*)"
_CHANGING = re.compile(
    rf"{_POLITE}(?:{_ADDING}|make (?:it|this|the)|shorten|lengthen|expand|extend|rewrite|reword"
    r"|rephrase|revise|redo|translate|simplify|condense|tighten|trim|cut|remove|drop|replace|fix"
    r"|change|mention|cite|leave out|turn (?:it|this) into|(?:too|much|a bit) (?:long|short)(?:er)?"
    r"|shorter|longer|in (?:spanish|english)\W*$|ha(?:z|cer)l[oa]|(?:acort|alarg|ampli|simplific"
    r"|quit|elimin|cambi|mencion|cit|revis|desarroll)ar?(?:l[oae]s?)?|(?:reescrib|resum)(?:e|ir)"
    r"(?:l[oa])?|traduc(?:e|ir)(?:l[oa])?|corrige\w*|(?:mas|demasiado) (?:cort[oa]|larg[oa]|breve)"
    r"|en (?:ingles|espanol)\W*$)\b"
)
_ONLY_ADDING = re.compile(rf"{_POLITE}{_ADDING}\b")


@dataclass(frozen=True)
class AddedLine:
    text: str
    end: int  # in the task's body
    key: str  # stands for the task's outcomes so far, and the lines under them up to this one


class _Sorted(BaseModel):
    asks_for_a_change: bool


def stage_of(note: Note) -> str:
    """The same for a task's copies, and after any change to the words above its last outcome."""
    return digest(note.get("agent_read"), *" ".join(_OUTCOME.findall(note.body)).split())


def lines_under(note: Note) -> list[AddedLine]:
    """The lines under the last outcome that say something. Thanks and a ticked box do not."""
    if not (outcomes := list(_OUTCOME.finditer(note.body))):
        return []
    start, key, found = outcomes[-1].end(), stage_of(note), []
    below = _COMMENT.sub(lambda comment: " " * len(comment[0]), note.body[start:])
    for line in re.finditer(r".*\S", below):
        text = line[0].strip()
        if not _NO_WORDS.fullmatch(text) and not _PLEASANTRY.fullmatch(folded(text)):
            key = digest(key, *text.split())
            end = note.body.find("\n", start + line.end())
            found.append(AddedLine(text, len(note.body) if end < 0 else end, key))
    return found


def first_request(note: Note) -> str:
    """The owner's words above the outcome that says that the task was done."""
    outcomes = list(_OUTCOME.finditer(note.body))
    starts = tuple(f"> {one.partition('{')[0]}" for one in phrasings("task.done"))
    done = [at for at, one in enumerate(outcomes) if one[0].partition("\n")[2].startswith(starts)]
    bounds = [0, *(at for one in outcomes[: (done or [0])[-1] + 1] for at in one.span())]
    pieces = [note.body[start:end].strip() for start, end in pairwise(bounds)][::2]
    return "\n\n".join(filter(None, pieces))


def plainly_asks(lines: list[AddedLine]) -> bool:
    return any(_CHANGING.search(folded(line.text)) for line in lines)


def asks_to_add(text: str) -> bool:
    return bool(_ONLY_ADDING.search(folded(text)))


def asks_by_model(kit: Kit, model: Model, text: str) -> bool:
    """For a line that may be a remark of the owner's to themselves."""
    request = Request(kit.prompt("revise_sort"), (Asked(text),), effort="low", tokens=1000)
    return ask_for(model, request, _Sorted).asks_for_a_change
