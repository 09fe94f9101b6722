"""A message that goes on from the last answer: whether it is one, and what it refers to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vaultagent.mind.messages.conversations import Utterance
from vaultagent.text.time_phrases import folded
from vaultagent.text.words import folded_words, stopwords

_LONGEST = 300  # characters; a longer message says what it is about
_EXCHANGES = 3
_FEW_WORDS = 3
_ORDINALS = (
    "first 1st one primer primero primera uno",
    "second 2nd two segundo segunda dos",
    "third 3rd three tercer tercero tercera tres",
    "fourth 4th four cuarto cuarta cuatro",
    "fifth 5th five quinto quinta cinco",
    "sixth 6th six sexto sexta seis",
)
_PLACES = {word: at for at, words in enumerate(_ORDINALS, 1) for word in words.split()}
_PLACES |= {"last": -1, "ultimo": -1, "ultima": -1, "latter": -1, "former": 1}
_PART = "point|item|bullet|number|reason|step|paragraph|punto|numero|razon|paso|parrafo"
_POINT = re.compile(
    rf"(?:\b(?:{_PART}|on|expand|el|la)\b|#) ?(\d\d?)\b|\b(?:{_PART}) (\w+)"
    rf"|\b(?:the|that|your|el|la|lo|del|al) (\w+)(?: (?:one|{_PART})s?\b| *(?:[.?!,]|$))"
)
# Words that say what to do with an answer, and nothing of its subject.
_ABOUT_AN_ANSWER = re.compile(
    rf"(?:{_PART}|detail|example|source|quote|word|bit|difference|answer|sentence|line|list|table"
    r"|detalle|ejemplo|fuente|cita|palabra|diferencia|respuesta|frase|linea|lista|tabla)s?|\d\d?"
    r"|expand|elaborate|explain|clarify|continue|compare|contrast|differ|agree|disagree|simplify"
    r"|summari[sz]e|summary|shorte[nr]|short|longer|simpler|simply|brief|briefly|specific|concise"
    r"|rephrase|rewrite|translate|english|spanish|exactly|exact|please|happen(?:ed)?|true|meant"
    r"|(?:amplia|desarrolla|explica|aclara|compara|resume|acorta|simplifica|traduce|reescribe|detalla"
    r"|cuenta|haz|di|da|pon)r?(?:me)?(?:l[oa]s?)?|continua|sigue|profundiza|cort[oa]|larg[oa]|breve"
    r"|simple|sencill[oa]|ingles|espanol|exactamente|favor|significa|paso|diferencian|coinciden"
    r"|segur[oa]|sabes|opinas|parece"
)
_REFERS_BACK = re.compile(
    r"^\W*(?:and|but|so|what about|how about|y|pero|entonces)\b"
    r"|\b(?:it|its|they|them|their|he|him|his|she|her|those|these|both|former|latter|else"
    r"|eso|ese|esa|esos|esas|esto|ello|ella|ellos|ellas|ambos|ambas|su|sus)\b"
    r"|\bth(?:at|is)\b(?! (?:morning|afternoon|evening|week|weekend|month|year)\b)"
    r"|\b(?:you sure|how do you know|do you think|segur[oa]|lo sabes|opinas|te parece)\W*$"
    r"|\b(?:compara|explica|amplia|resume|traduce)(?:me)?l[oa]s?\b"
)
_THE_OTHER = re.compile(r"\b(?:the other|el otro|la otra)\b")
_LINKED = re.compile(r"\[\[([^\[\]|#\n]+)")
_ITEM = re.compile(r"(?m)^(?=(?:\*\*|#+ )?(?:\d\d?\\?[.)]|[-*+•]) )")
_NUMBER = re.compile(r"\W*(\d\d?)\\?[.)] ")


@dataclass(frozen=True)
class Earlier:
    """What a message may be going on from."""

    question: str = ""  # the last one that named its subject
    answers: tuple[str, ...] = ()  # to it and since, the latest first


def earlier_in(thread: Sequence[Utterance]) -> Earlier:
    """Thanks, and a reminder that was set in between, do not end a subject."""
    questions: list[str] = []
    answers: list[str] = []
    for line in reversed(thread):
        if not line.by_owner:
            if not line.text.startswith("✓"):
                answers.append(line.text)
        elif answers and has_subject(line.text) and not _was_only_done(line, thread):
            questions.insert(0, line.text[:_LONGEST])
            if not refers_back(line.text) or len(questions) == _EXCHANGES:
                break
    return Earlier(" ".join(questions), tuple(answers[:_EXCHANGES]))


def other_than_the_last(thread: Sequence[Utterance], message: str) -> Earlier | None:
    """For "and the other one?" after answers from one note: the subject before that."""
    last = earlier_in(thread)
    cited = {name for answer in last.answers for name in _LINKED.findall(answer)}
    if len(cited) > 1 or has_subject(message) or not _THE_OTHER.search(folded(message[:_LONGEST])):
        return None
    asked = [at for at, one in enumerate(thread) if one.by_owner and has_subject(one.text)]
    before = earlier_in(thread[: asked[-1]]) if asked else Earlier()
    return Earlier(before.question, (*before.answers, *last.answers)) if before.answers else None


def has_subject(message: str) -> bool:
    """False for "and why?" or "expand point 2", in which there is nothing to search for."""
    return bool(subject_words(message))


def only_goes_on(message: str) -> bool:
    """Whether a message asks for more of an answer, in words that name no subject."""
    asks = any(map(_ABOUT_AN_ANSWER.fullmatch, folded_words(message[:_LONGEST])))
    asks = asks or bool(re.search(r"\b(?:more|go on|mas)\b", folded(message[:_LONGEST])))
    return (asks or _place_in(message) is not None) and not has_subject(message)


def refers_back(message: str) -> bool:
    """In a question with many words of its own, an "it" or a "his" mostly refers to those."""
    if len(message) > _LONGEST:
        return False
    if len(subject_words(message)) > _FEW_WORDS:
        return bool(re.search(rf"\b(?:{_PART}) \d\d?\b", folded(message)))
    points = _REFERS_BACK.search(folded(message)) or _place_in(message)
    return bool(points) or only_goes_on(message) or _asks_only_why(message)


def point_in(earlier: Earlier, message: str) -> str:
    """The item or paragraph of an answer that the message names by its place, if any."""
    if not (place := _place_in(message)):
        return ""
    lists = (_ITEM.split(answer)[1:] for answer in earlier.answers)
    paragraphs = (re.split(r"\n\n+", answer) for answer in earlier.answers)
    for parts in (*lists, *paragraphs):
        numbered = {int(found[1]): one for one in parts if (found := _NUMBER.match(one))}
        if place in numbered:
            return numbered[place].strip()
        if len(parts) >= max(2, place):
            return parts[place - 1 if place > 0 else -1].strip()
    return ""


def subject_words(message: str) -> list[str]:
    """The folded words that say what a message is about."""
    empty = {*folded_words(" ".join(stopwords("en") | stopwords("es"))), *_PLACES}
    words = folded_words(message[:_LONGEST])
    return [one for one in words if one not in empty and not _ABOUT_AN_ANSWER.fullmatch(one)]


def _asks_only_why(message: str) -> bool:
    words = folded_words(message)
    about_the_agent = not {"you", "i", "tu", "te", "estas", "eres", "tal"}.isdisjoint(words)
    return "?" in message and not about_the_agent and not has_subject(message)


def _place_in(message: str) -> int | None:
    for found in _POINT.finditer(folded(message[:_LONGEST])):
        word = found[1] or found[2] or found[3]
        if found[1] or word in _PLACES:
            return int(word) if found[1] else _PLACES[word]
    return None


def _was_only_done(asked: Utterance, thread: Sequence[Utterance]) -> bool:
    """Whether the reply to a message was a receipt, or ended in one and cited nothing."""
    replies = (one.text for one in thread if one.key == asked.key and not one.by_owner)
    return any("✓" in text and "[[" not in text.partition("✓")[0] for text in replies)
