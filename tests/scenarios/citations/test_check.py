"""What becomes of a model's citations and quotations."""

import random
import re

import pytest

from tests.support.citing import AIR, HEAT, HOSE, NAP, SLEEP, WORMS, source
from vaultagent.brain.errors import BrainDown
from vaultagent.channels.formatting import from_markdown
from vaultagent.core.wording import Message
from vaultagent.mind.turn.checking import refusing
from vaultagent.vault.privacy import forgotten

KILLS = "kills the seeds of most weeds"
FALSE = "compost cures every known disease"
MARK = "(⚠ unverified: these words were not found in the source)"
NOTE = "[[Library/Compost|How compost works]]"

MENDED = {
    f'It "{KILLS}" [[Library/Compost#^HEAT]].': f'It "{KILLS}" <A hot>.',
    f"It “{KILLS}” [[Compost]].": f"It “{KILLS}” <A hot>.",
    f"«{KILLS}» [[How compost works]]": f"«{KILLS}» <A hot>",
    f'It "{KILLS}" [[Compost#Air]].': f'It "{KILLS}" <A hot>.',
    f'It "{KILLS}" [[Compost#^nope12]].': f'It "{KILLS}" <A hot>.',
    f'It "{KILLS}" [[Compost#^AIR]].': f'It "{KILLS}" <A hot>.',
    f'It "{KILLS}" [[Sleep]].': f'It "{KILLS}" <A hot>.',
    f'It "{KILLS}" [[Invented]].': f'It "{KILLS}" <A hot>.',
    f'[[Compost]] says that it "{KILLS}".': f'<A hot> says that it "{KILLS}".',
    f'It "{KILLS}." [[Compost]] Fine.': f'It "{KILLS}." <A hot> Fine.',
    f'It "{KILLS}".': f'It "{KILLS}" <A hot>.',
    f"It '{KILLS}' [[Compost]].": f"It '{KILLS}' <A hot>.",
    f'It "{KILLS}", unlike [[Garden]].': f'It "{KILLS}" <A hot>, unlike [[Home/Garden|Garden]].',
    f"> {HEAT}\n> — [[Compost]]": f"> {HEAT}\n> — <A hot>",
    f"> {HEAT}\n[[Sleep]]": f"> {HEAT}\n<A hot>",
    f"> {HEAT}\n\n— [[Compost]]": f"> {HEAT}\n\n— <A hot>",
    f"From [[Compost]]:\n\n> {HEAT}": f"From <A hot>:\n\n> {HEAT}",
    f"> [!quote] Heat\n> {HEAT}": f"> [!quote] Heat\n> {HEAT} <A hot>",
    f'It "{KILLS}" [source](Library/Compost.md).': f'It "{KILLS}" <A hot>.',
    f'It "{KILLS}"[^1].\n\n[^1]: [[Compost]]': f'It "{KILLS}" <A hot>.',
    f'It "{KILLS}" [1].\n\nSources:\n[1] [[Compost]]': f'It "{KILLS}" <A hot>.',
    "It gets warm ^HEAT": "It gets warm <A hot>",
    "It gets warm [[Compost]]#^HEAT.": "It gets warm <A hot>.",
    "It gets warm [Library/Compost#^HEAT].": "It gets warm <A hot>.",
    '"[a] **HOT**  heap … kill[s] the seeds" [[Compost]]': (
        '"[a] **HOT**  heap … kill[s] the seeds" <A hot>'
    ),
    'It calls that a "hot heap" [[Compost]].': 'It calls that a "hot heap" <A hot>.',
    'A so-called "magic trick" [[Compost#^HEAT]].': 'A so-called "magic trick" <A hot>.',
    '"it can’t turn sour" [[Compost]]': '"it can’t turn sour" <Turning the>',
    f'"{KILLS}" and "replays the day to the cortex" [[Compost]] [[Sleep]]': (
        f'"{KILLS}" and "replays the day to the cortex" <A hot> <Sleep consolidates>'
    ),
    f'"{KILLS}" («mata las semillas de casi todas»)': (
        f'"{KILLS}" <A hot> (mata las semillas de casi todas)'
    ),
    "Bacteria get oxygen if you turn it [[Compost]].": (
        "Bacteria get oxygen if you turn it <Turning the>."
    ),
    "Bacteria get oxygen if you turn the pile [[Compost#^HEAT]].": (
        "Bacteria get oxygen if you turn the pile <Turning the>."
    ),
    "The hippocampus replays memories to the cortex [[Compost#^HEAT]].": (
        "The hippocampus replays memories to the cortex <Sleep consolidates>."
    ),
    "Las bacterias reciben oxígeno y no huele a amoníaco [[Compost]].": (
        "Las bacterias reciben oxígeno y no huele a amoníaco <Turning the>."
    ),
    "Earthworms double the nitrogen in tomatoes. Enjoy!": (
        "Earthworms double the nitrogen in tomatoes <Marta Olmedo>. Enjoy!"
    ),
    "The hose is behind the shed door [[Garden]].": (
        "The hose is behind the shed door [[Home/Garden#Tools|Garden]]."
    ),
    "The rake's handle is broken [[Garden]].": "The rake's handle is broken <The rake>.",
    "Sources:\n\n- [[Compost#^nope12]]\n- [[Compost#Nope]]": f"Sources:\n\n- {NOTE}\n- {NOTE}",
}
UNTOUCHED = [
    'Shakespeare wrote "to be or not to be, that is the question".',
    'The so-called "lasagna method" is not in that article.',
    'Read "How compost works" and "The Secret Life Of Worms" in your notes.',
    'You asked the article "what do my sources say", and I looked.',
    'The article is silent. You could write "dear council, please send a bin".',
    'Use `print("the article says nothing at all")` and `[[1, 2]]`.',
    'The rod is 12" long and the other one is 14" long, says the article.',
    "> [!tip] Mine\n> The article leaves this open for now.",
]
FALSE_ONES = [
    f'It says "{FALSE}" [[Compost#^HEAT]].',
    f"[[Compost]] dice «{FALSE}».",
    f"The article says “{FALSE}”.",
    f"> {FALSE}\n> — [[Compost]]",
    f'[[Compost|"{FALSE}"]]',
    "«mata las semillas de casi todas las malas hierbas» [[Compost]]",
    'It is described as "pure magic" [[Compost]].',
    "Lo califica de «pura magia» [[Compost]].",
    '"and it can turn sour or smell" [[Compost]]',
    '"a hot heap reaches 6.5 degrees" [[Compost]]',
    '"which [never] kills the seeds" [[Compost]]',
    '"kills the seeds … a hot heap" [[Compost]]',
    '"the pile brings oxygen to the bacteri" [[Compost]]',
]


def with_ids(desk, text):
    shown = desk.turn().shown_note(desk.rig.note("Library/Compost.md"))
    for name, words in (("HEAT", HEAT), ("AIR", AIR)):
        text = text.replace(name, re.search(rf"{words} \^(\w+)", shown)[1])
    return text


def test_each_way_of_citing_ends_as_a_link_to_the_right_block(desk):
    found = {text: desk.check(with_ids(desk, text)) for text in MENDED}
    assert {text: desk.spelled(one.markdown) for text, one in found.items()} == MENDED
    assert [text for text, one in found.items() if one.faults] == []
    again = {text: desk.check(one.markdown).markdown for text, one in found.items()}
    assert again == {text: one.markdown for text, one in found.items()}


def test_quotation_marks_that_quote_no_source_are_no_fault(desk):
    found = [desk.check(text) for text in UNTOUCHED]
    assert [(one.markdown, one.faults) for one in found] == [(text, 0) for text in UNTOUCHED]


def test_words_that_are_in_no_block_are_marked_once_and_get_no_block(desk):
    before = desk.rig.note("Library/Compost.md")
    for text in FALSE_ONES:
        found = desk.check(with_ids(desk, text))
        assert (found.faults, found.misquoted, found.markdown.count(MARK)) == (1, 1, 1), text
        assert "#^" not in found.markdown and MARK in found.text
        assert desk.check(found.markdown).markdown == found.markdown
    assert desk.rig.note("Library/Compost.md") == before
    desk.rig.setting(language="es")
    assert "(⚠ sin verificar: estas palabras" in desk.check(FALSE_ONES[1]).markdown


def test_a_figure_or_a_name_that_the_source_lacks_is_caught(desk):
    for text, lacking in {
        "Earthworms double the nitrogen, as found in 1992 [[Compost]].": "1992",
        "Earthworms double the nitrogen, as John Carter found [[Compost]].": "John Carter",
        "Earthworms double the nitrogen, as Marta Olmedo found in 1987 [[Compost]].": "",
        "A hot heap reaches about 150 degrees Fahrenheit [[Compost]].": "",
        "A nap of 20 minutes restores attention [[Sleep]].": "",
    }.items():
        marked = re.findall(r"unverified: (.+) was not", desk.check(text).markdown)
        assert "".join(marked) == lacking


def test_a_claim_that_has_nothing_to_do_with_its_source_is_caught(desk):
    far = "Venus rotates backwards beneath thick acid clouds"
    for text, faults in {
        f"{far} [[Compost]].": 1,
        f"{far} [[Compost#^HEAT]].": 1,
        f"{far}, unlike [[Compost]].": 0,
        f"Turning it gives bacteria oxygen. {far} [[Compost]].": 0,
        "Conviene remover el montón cada semana para que respire [[Compost#^AIR]].": 0,
    }.items():
        found = desk.check(with_ids(desk, text))
        assert found.faults == found.markdown.count("no passage of that note") == faults, text
    wrong_note = desk.check("The hippocampus replays memories to the cortex [[Compost]].")
    assert desk.spelled(wrong_note.markdown).endswith("<Sleep consolidates>.")


def test_a_failure_is_sent_back_once_with_an_exact_complaint(desk):
    told = []

    def answering(text):
        return lambda complaint: told.append(complaint) or text

    def down(complaint):
        raise BrainDown(Message("brain.none"))

    wrong = f'It says "{FALSE}" [[Compost]], and see [[Nowhere]].'
    mended = desk.check(wrong, answering(f'It "{KILLS}" [[Compost]].'))
    assert (desk.spelled(mended.markdown), mended.faults) == (f'It "{KILLS}" <A hot>.', 0)
    assert f"“{FALSE}” is in no passage" in told[0] and "no note “Nowhere”" in told[0]
    for again in (answering(wrong), answering(""), down):
        assert desk.check(wrong, again).faults == 2
    desk.check(mended.markdown, answering("Not asked."))
    assert len(told) == 3
    turn = desk.turn()
    with pytest.raises(ValueError, match="Nothing was written"):
        refusing(turn, wrong, ValueError)
    assert MARK in refusing(turn, wrong, ValueError).markdown


def test_what_is_private_or_forgotten_is_neither_confirmed_nor_written(desk):
    rig, turn = desk.rig, desk.turn()
    rig.replace("Library/Sleep.md", "agent_kind", "agent_private: true\nagent_kind")
    rig.write("Agent/Memory/Forgotten.md", f"- {forgotten.mark_of(WORMS)}\n")
    desk.kit.index.look_for_private()
    before = rig.text_in("Library")
    for words, name in ((NAP, "Sleep"), (WORMS, "Compost")):
        true, false = (
            desk.kit.cited(f'It says "{one}" [[{name}]]', seen=turn.seen) for one in (words, FALSE)
        )
        assert true.markdown.replace(words, FALSE) == false.markdown
    assert "Why we sleep" not in desk.kit.cited(SLEEP, seen=turn.seen).markdown
    assert rig.text_in("Library") == before


def test_an_earlier_reply_does_not_bear_out_its_own_invention(desk):
    said = f'> **10:00 Agent** (terminal): It says "{FALSE}".\n\n^x-0123456789\n'
    desk.rig.write("Agent/Conversations/2020-01-01.md", said)
    turn = desk.turn()
    turn.shown_note(desk.rig.note("Agent/Conversations/2020-01-01.md"))
    assert desk.kit.cited(f'It says "{FALSE}" [[Compost]].', seen=turn.seen).misquoted == 1


def test_a_citation_is_a_title_wherever_it_is_read(desk):
    found = desk.check(
        "A hot heap kills weeds [[Compost]]. Turning brings oxygen [[Compost]]. "
        "Earthworms help tomatoes ([[Compost]]). A nap restores attention [[Sleep]]. "
        "More on memory and the cortex is in [[Sleep]]."
    )
    assert found.markdown.count("|How compost works]]") == 3
    assert (
        found.text
        == from_markdown(found.markdown).text
        == (
            "A hot heap kills weeds (How compost works). Turning brings oxygen. "
            "Earthworms help tomatoes. A nap restores attention (Why we sleep). "
            "More on memory and the cortex is in Why we sleep."
        )
    )
    assert desk.check("It is hot, says [[Compost]].").text == "It is hot, says How compost works."
    desk.rig.write("Plan.md", "Sow.")
    desk.kit.index.look_for_private()
    plain = desk.check("Sow in May [[plan]].")
    assert (plain.markdown, plain.text) == ("Sow in May [[Plan]].", "Sow in May (Plan).")
    table = desk.check("| Way | Effect |\n| --- | --- |\n| Turning | oxygen [[Compost]] |")
    assert re.search(r"\[\[Library/Compost#\^\w{6}\\\|How compost works\]\] \|$", table.markdown)
    assert (
        from_markdown(table.markdown).text == "Way | Effect\nTurning | oxygen (How compost works)"
    )


@pytest.mark.parametrize("seed", range(3))
def test_no_invention_passes_and_no_link_is_dead(desk, seed):
    dice = random.Random(seed)
    real = [HEAT, AIR, WORMS, SLEEP, NAP, HOSE]
    names = ["Compost", "Library/Sleep", "Garden", "Why we sleep", "Made up"]
    forms = ['It says "{}" {}.', "{1} dice «{0}».", "> {}\n> — {}", "- “{}” ({})", "> {}\n\n{}"]
    desk.rig.write("Library/Other.md", source("Another", "Nothing to do with it."))
    for _ in range(8):
        parts, true, false = [], [], []
        for _ in range(6):
            words = dice.choice(real).rstrip(".").split()[dice.randrange(4) :]
            if invented := dice.random() < 0.5:
                words[dice.randrange(len(words))] = dice.choice(["never", "purple", "1066"])
            anchor = dice.choice(["", "#Air", "#Nope", f"#^{dice.getrandbits(24):06x}", "#^rake"])
            (false if invented else true).append(" ".join(words))
            link = f"[[{dice.choice(names)}{anchor}]]"
            parts.append(dice.choice(forms).format(" ".join(words), link))
        text = "\n\nNext.\n\n".join(parts)
        found = desk.check(text, lambda complaint, text=text: text)
        assert (found.quoted, found.misquoted) == (len(true), len(false))
        for words in false:
            assert re.search(rf"{re.escape(words)}[\"”»]? {re.escape(MARK)}", found.markdown)
        for part in found.markdown.split("\n\nNext.\n\n"):
            ((name, anchor),) = re.findall(r"\[\[([^#|]+)#?([^|]*)\|", part) or [("", "")]
            assert not anchor if MARK in part else anchor
            if anchor.startswith("^"):
                assert any(one in part and one in desk.block(name, anchor[1:]) for one in true)
            elif anchor:
                assert (name, anchor) == ("Home/Garden", "Tools")
