import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import vaultagent
from vaultagent.app.doctor.finding import Level
from vaultagent.brain.adapters.presets import PRESETS
from vaultagent.brain.prompts import prompts
from vaultagent.channels.interface import AttachmentKind
from vaultagent.core import anatomy
from vaultagent.core.progress import Stage
from vaultagent.core.wording import sentences
from vaultagent.insight.rumination import MARKERS
from vaultagent.library.captures.capture import EXTRAS
from vaultagent.library.intake.queue import Status
from vaultagent.library.notes import headings
from vaultagent.mind.character.identity import TRAITS
from vaultagent.mind.chat.buttons import BUTTONS
from vaultagent.mind.memory.store import Origin
from vaultagent.mind.turn import difference
from vaultagent.psyche import affect, choice, message_gate
from vaultagent.psyche.appraisal import Tone
from vaultagent.sources.html.walls import Wall


def placeholders(language):
    parse = Formatter().parse
    return {k: {part[1] for part in parse(v)} - {None} for k, v in sentences(language).items()}


def test_both_languages_have_the_same_sentences_and_placeholders():
    assert placeholders("en") == placeholders("es")


def test_every_sentence_that_the_code_names_exists():
    code = "".join(file.read_text() for file in Path(vaultagent.__file__).parent.rglob("*.py"))
    named = set(re.findall(r"""(?:Message|say|_fault)\(\s*["']([\w.]+)["']""", code))
    assert len(named) > 100
    assert named <= sentences("en").keys()


# Keys that the code builds from a name, as in f"stage.{stage}", with the names that it may use.
FAMILIES = {
    "action.": get_args(choice.Action),
    "attached.": [*get_args(AttachmentKind), "forward"],
    "body.": list(anatomy.STAGES)[1:],  # the first stage is never grown into
    "button.": BUTTONS,
    "chart.": affect.Pad._fields,
    "difference.": [*get_args(difference.Action), "end"],
    "emotion.": affect.EMOTIONS,
    "gate.": [*get_args(message_gate.Refusal), *get_args(message_gate.Delay), "sent"],
    "heading.": headings.ORDER,
    "level.": get_args(Level),
    "marker.": MARKERS,
    "mood.": affect.MOODS,
    "note.": EXTRAS,
    "origin.": set(get_args(Origin)) - {"owner"},  # the owner's words stand alone
    "page.": get_args(Wall),
    "served.mend_": [*PRESETS, "command"],
    "stage.": get_args(Stage),
    "state.": get_args(Status),
    "tone.": get_args(Tone),
    "trait.": TRAITS,
}


@pytest.mark.parametrize("family", FAMILIES)
def test_every_key_that_is_built_from_a_list_exists(family):
    keys = {family + name for name in FAMILIES[family]}
    assert keys
    assert keys - sentences("en").keys() == set()


def test_every_action_that_a_model_may_choose_is_put_to_it_in_both_languages():
    assert prompts("en").keys() >= prompts("es").keys()
    keys = {f"option_{action}" for action in choice.LEANINGS if action not in choice.ASKED_FOR}
    assert keys - prompts("es").keys() == set()
