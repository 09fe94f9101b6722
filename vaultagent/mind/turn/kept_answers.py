"""An answer from the conversation is kept as a note in Agent/Notes, with no model."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from vaultagent.channels import formatting
from vaultagent.core.cache import digest
from vaultagent.core.wording import Message, phrasings
from vaultagent.mind.citing.support import terms_in
from vaultagent.mind.messages.conversations import ConversationLog, Utterance
from vaultagent.mind.turn import agent_notes
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import at_a_word, up_to_each_stop
from vaultagent.text.words import folded_words
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT
from vaultagent.vault.markup import authors, markdown, sections
from vaultagent.vault.markup.links import WIKILINK
from vaultagent.vault.privacy import sources_read

_ASKED = re.compile(
    r"(?:(?:ok|okay|yes|great|good|nice|thanks|please|vale|si|genial|gracias|por favor) )*"
    r"(?:(?:keep|save)(?: (?:it|that|this)(?: one| answer)?| the answer)?(?: as a note)?"
    r"|guard(?:a|ar)(?:me)?(?:l[oa]| eso| esto| (?:esa|esta|la) respuesta)?"
    r"(?: (?:como|en una) nota)?)"
    r"(?: please| thanks| por favor| gracias)?"
)
_RECEIPT = re.compile(r"^✓ .*\n?", re.MULTILINE)
_OPENING = re.compile(r"(?i)\W*(?:(?:and|so|hey|please|y|oye|por favor|tell me|dime)\b\W*)*")
_FOLLOWS_UP = re.compile(r"(?i)\b(?:point|punto) \d|^(?:more|más|expand|amplía)\b")
_TITLE_CHARACTERS = 80
_FEWEST_TITLE_WORDS = 4  # a shorter question, such as "and why?", leans on the one before it
_SAME_WORDS = 0.8  # of a message as a chat quotes it
_LINES_BACK = 2_000


def is_asked(text: str) -> bool:
    """Whether a message says "keep", "save that" or "guárdalo", and nothing more."""
    return (
        len(text) < 80 and "?" not in text and bool(_ASKED.fullmatch(" ".join(folded_words(text))))
    )


def keep(turn: Turn, conversations: ConversationLog) -> str:
    """For a turn that asks for it. Gives a sentence for the owner, unless it leaves a receipt."""
    told = kept(turn.kit, conversations, turn.key, quoted=turn.quoted)
    if told.key != "did.wrote":
        return told.render(turn.kit.language)
    turn.receipts.append(told)
    return ""


def kept(
    kit: Kit, conversations: ConversationLog, job: str, key: str = "", quoted: str = ""
) -> Message:
    """Keep the answer with this `key`, else the one that is `quoted`, else the last."""
    with sources_read.begun(job):  # the note is made from that answer, and from no other line
        lines = conversations.thread(_LINES_BACK, but_for=job)
    if (at := _place(lines, key, quoted)) is None:
        return Message("kept.nothing")
    answer, own_key = lines[at], digest("kept", lines[at].key)
    if path := agent_notes.written(kit, own_key):
        return Message("kept.already", link=markdown.wikilink(path))
    asked = [one for one in lines[:at] if one.by_owner]
    question = next((one for one in asked if one.key == answer.key), None)
    outside = answer.mark == "x" or (question is not None and question.mark == "f")
    own = [one for one in asked if one.mark == "m"]  # outside text chooses no path
    title = _title(own, answer) if question in own or not outside else ""
    title = title or kit.say("kept.untitled")
    sources_read.made_from(f"{answer.mark}-{answer.key}", answer.text)
    path = agent_notes.write(kit, title, _body(kit, question, answer), own_key, outside)
    return Message("did.wrote", link=markdown.wikilink(path))


def cites_a_note(text: str) -> bool:
    """Whether a reply has a citation, and not only receipts or links to the agent's own notes."""
    links = WIKILINK.finditer(_RECEIPT.sub("", text))
    titled = (
        link for link in links if link["anchor"] or "/" not in (link["label"] or link["name"])
    )
    return any(not names.within(link["name"], AGENT) for link in titled)


def _place(lines: Sequence[Utterance], key: str, quoted: str) -> int | None:
    replies = [at for at in reversed(range(len(lines))) if not lines[at].by_owner and lines[at].key]
    if key:
        return next((at for at in replies if lines[at].key == key), None)
    if quoted:
        return next((at for at in replies if _is_quoted(lines[at], quoted)), None)
    asked = {one.key: one.text for one in lines if one.by_owner}
    answers = (at for at in replies if _is_an_answer(lines[at], asked.get(lines[at].key)))
    return next(answers, None)


def _is_quoted(reply: Utterance, quoted: str) -> bool:
    """A chat quotes a message as it showed it, or only a part."""
    words = folded_words(without_markup(quoted))[:200]
    if not words or len(set(words) - set(folded_words(reply.text))) > len(words) * (
        1 - _SAME_WORDS
    ):
        return False
    shown = folded_words(formatting.from_markdown(reply.text).text)
    same = SequenceMatcher(None, words, shown, autojunk=False).get_matching_blocks()
    return sum(one.size for one in same if one.size >= min(2, len(words))) >= _SAME_WORDS * len(
        words
    )


def _is_an_answer(reply: Utterance, question: str | None) -> bool:
    """Not a reminder, a receipt, the answer to a command, or a word in return for thanks."""
    if question is None or question.startswith("/") or is_asked(question):
        return False
    if reply.text.startswith("✓") or reply.text in phrasings("kept."):
        return False
    return "[[" in reply.text or bool(re.search("[?¿]", question)) or len(question.split()) > 2


def _title(asked: Sequence[Utterance], answer: Utterance) -> str:
    """The question, after the one that it follows if it is too short to stand alone."""
    own = next((at for at, one in enumerate(asked) if one.key == answer.key), None)
    title = _gist(answer.text if own is None else asked[own].text)
    if own and _leans_back(title) and not is_asked(asked[own - 1].text):
        title = f"{at_a_word(_gist(asked[own - 1].text), 55).rstrip('…')} ({title})"
    return at_a_word(title, _TITLE_CHARACTERS).rstrip("…")


def _leans_back(question: str) -> bool:
    is_bare = len(folded_words(question)) < _FEWEST_TITLE_WORDS and not terms_in(question)
    return is_bare or bool(_FOLLOWS_UP.search(question))


def _gist(text: str) -> str:
    plain = without_markup(re.sub(r"https?://\S+", "", text[:2_000]))
    said = list(up_to_each_stop(plain)) or [""]
    sentence = next((one for one in said if "?" in one), said[0])
    words = _OPENING.sub("", sentence, count=1).strip(" .?!:🎙")
    return words[:1].upper() + words[1:]


def _body(kit: Kit, question: Utterance | None, answer: Utterance) -> str:
    """The answer was checked when it was given. A note that has gone since is no longer linked."""
    said = _RECEIPT.sub("", answer.text) or answer.text
    found = kit.linked(said, top_heading=2)
    sources = filter(None, map(kit.nothing_seen().source, found.paths))
    links = [markdown.wikilink(one.path, label=one.title) for one in sources]
    asked = (
        markdown.callout("question", kit.say("kept.question"), question.text) if question else ""
    )
    listed = sections.section(kit.say("kept.sources"), authors.of_model(markdown.listing(links)))
    return "\n\n".join(filter(None, [asked, found.markdown, listed])).strip()
