"""What kind of thing a message asks for, judged by its words alone. No I/O."""

import re

from vaultagent.mind.talk import follow_ups, routing
from vaultagent.text.cut import up_to_each_stop
from vaultagent.text.time_phrases import folded
from vaultagent.text.words import folded_words

LONGEST = 290  # characters, which are one search's worth
_KEYWORDS = 6
_OF_A_THOUGHT = frozenset(
    folded_words(
        """i i'm i've i'll my we our me buy call pay send is are was were has had
        mi mis yo comprar llamar pagar enviar es está estoy ha he hemos tengo"""
    )
)
_DID_SOMETHING = re.compile(r"\w{3}ed (?:the|a|an|it|us|his|her|their)\b")
_WANTS_TO_BE_GIVEN = re.compile(
    rf"{routing.POLITE}(?:give|list|show|outline|name|walk me|help me|go over|i (?:need|want)"
    r"|dame|enumera|muestrame|ensename|ayudame|repasa|necesito|quiero)\b"
)
_TO_THE_AGENT = re.compile(
    r"\b(?:you|your|yourself|tu|tus|te|eres|estas|tienes|puedes|sabes|haces|funcionas|que tal)\b"
)
_OF_THE_AGENT = frozenset(
    folded_words(
        """feel feeling mood name old age alive awake asleep sleep slept happy sad tired bored
        hungry personality model work built help real human bot robot day morning tonight
        sientes encuentras ánimo humor llamas nombre años edad vivo despierto dormido contento
        feliz triste cansado aburrido hambre personalidad modelo usas funcionas ayudar ayudarme
        haces sabes humano día noche"""
    )
)
_OF_ANOTHER = re.compile(r"\b(?:about|on|of|sobre|acerca|del?) (?!you|ti\b)|\b(?:i|my|mis?|yo)\b")
_SUMS_UP = re.compile(
    r"\b(?:summari[sz]e|summary|sum up|gist|overview|tl;?dr|(?:main|key) (?:points|ideas)"
    r"|resum(?:e|eme|en|ir|irme)|(?:puntos|ideas) (?:clave|principales)|de que (?:trata|va))\b"
    r"|^\W*what(?:'s| is| was)(?= .* about\W*$)"
)
_ONE_NOTE = re.compile(
    r"\b(?:article|essay|paper|post|page|note|video|pdf|articulo|ensayo|pagina|nota)\b"
)
_COMPARES = re.compile(
    r"\b(?:compar|differ|diferen|contrast|versus|vs\b|in common|en comun|alike|se parece|similar)"
)
_COMPARES_FIRST = re.compile(r"(?i)^.{0,40}?\b(?:between|entre) |^\W*compar\w+ ")
_JOINTS = [
    re.compile(rf"(?i) (?:{words}) ")
    for words in (
        r"vs\.?|versus|frente a|(?:compares?|differs?) (?:with|to|from)",
        "and|y|e",
        "with|con|to",
    )
]
_NO_CONSONANT = re.compile(r"[aeiouyh\W]|s\b|(.)(?=\1)")
_LEAST_CONSONANTS = 3
_STANDS_ALONE = re.compile(r"(?<=[\w,] )[A-ZÁÉÍÓÚÑ]\w|\b(?i:my|our|mis?|nuestr[oa]s?)\b")


def are_keywords(text: str) -> bool:
    """A few bare words, such as "orchard bees", and not a thought that is jotted down."""
    words = folded_words(text)
    is_a_sentence = text.rstrip().endswith((".", "!")) or not _OF_A_THOUGHT.isdisjoint(words)
    return 0 < len(words) <= _KEYWORDS and not (is_a_sentence or _DID_SOMETHING.search(text))


def may_ask(text: str) -> bool:
    """Whether a message that is no question may still want an answer. A statement does not."""
    return are_keywords(text) or bool(_WANTS_TO_BE_GIVEN.match(_opening(text)))


def is_about_the_agent(message: str) -> bool:
    """As "how are you?" and "¿qué puedes hacer?" are, and "what do you know about sleep?" not."""
    said = _opening(message)
    if len(message) > LONGEST or not _TO_THE_AGENT.search(said) or _OF_ANOTHER.search(said):
        return False
    return _OF_THE_AGENT.issuperset(follow_ups.subject_words(message))


def wants_a_summary(message: str) -> bool:
    return len(message) <= LONGEST and bool(_SUMS_UP.search(_opening(message)))


def note_to_sum_up(message: str) -> str:
    """The words that say which note is meant, as "luther" does in "sum up the Luther article"."""
    if not wants_a_summary(message) or not _ONE_NOTE.search(_opening(message)):
        return ""
    return " ".join(follow_ups.subject_words(_ONE_NOTE.sub("", _without_request(message))))


def is_spelt_like(name: str, title: str) -> bool:
    """Whether they start alike and have the same consonants, as "hugonotes" and "Huguenot" do."""
    if name[:2] != folded(title[:2]):
        return False
    one, other = (_NO_CONSONANT.sub("", folded(text[:LONGEST])) for text in (name, title))
    return len(one) >= _LEAST_CONSONANTS and one == other


def _without_request(message: str) -> str:
    """A message's folded words, less those that ask for a summary."""
    return _SUMS_UP.sub("", _opening(message))


def only_names(message: str, titles: str) -> bool:
    """Whether all that a message wants is a summary of the notes with these titles."""
    rest = follow_ups.subject_words(_ONE_NOTE.sub("", _without_request(message)))
    return wants_a_summary(message) and set(rest) <= set(folded_words(titles))


def compares(message: str) -> bool:
    return bool(_COMPARES.search(_opening(message)))


def sides_of(message: str) -> list[str]:
    """The two things that a message compares. In one search, either could take every place."""
    if len(message) > LONGEST or not compares(message):
        return []
    asked = _COMPARES_FIRST.sub("", message)
    halves = (asked.split(joint[0], 1) for form in _JOINTS if (joint := form.search(asked)))
    sides = next((pair for pair in halves if all(map(_is_a_side, pair))), [])
    return [side.strip() for side in sides]


def _is_a_side(words: str) -> bool:
    """A side such as "that of 2010" takes its subject from the other side."""
    return not all(word.isdigit() for word in follow_ups.subject_words(words))


def questions_among_others(message: str) -> list[str]:
    """In a message of several sentences, the words of the rest make an answer seem far."""
    said = [one.strip() for one in up_to_each_stop(message[: LONGEST + 1]) if one.strip()]
    if len(said) < 2 or len(message) > LONGEST:  # a long one is searched for in parts
        return []
    asked = (one for one in said if routing.is_question(one) or routing.is_lookup(one))
    return [routing.subject_of(one) for one in asked if follow_ups.has_subject(one)][-2:]


def may_mean_the_last_source(message: str) -> bool:
    """As "who paid for the study?" may. One with a name in it, or a "my", stands alone."""
    stands_alone = len(message) > LONGEST or compares(message) or _STANDS_ALONE.search(message)
    return not (stands_alone or note_to_sum_up(message))


def _opening(message: str) -> str:
    return folded(message[:LONGEST]).replace("’", "'")
