"""Agent/Memory/Concepts: a note for each group of episodes that mean much the same."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from vaultagent.core.wording import LANGUAGES
from vaultagent.mind.memory.episodes import Episode
from vaultagent.mind.sleep.plan import SleepPlan
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.unscreened import unscreened
from vaultagent.search.passages import without_markup
from vaultagent.text.words import spelled_words, stopwords
from vaultagent.vault import names
from vaultagent.vault.layout import CONCEPTS
from vaultagent.vault.markup import markdown, properties

_ALIKE = 0.4  # on the scale of `Index.similarities`
_FEWEST = 3
_LOOSE, _CONCEPTS, _SAMPLED = 120, 30, 3  # what one sleep embeds


def gather(kit: Kit, everything: Sequence[Episode], plan: SleepPlan) -> None:
    """Group episodes into concepts, by embeddings only: shared words make poor concepts."""
    if not kit.index.by_meaning:
        return
    usable = {one.id: one for one in everything if one.is_first_hand and one.id and one.link}
    vault = unscreened(kit.notes)
    files = sorted(vault.walk(CONCEPTS).files.items(), key=lambda item: -item[1].mtime_ns)
    notes = filter(None, (vault.read(path) for path, _ in files if path.endswith(".md")))
    members = {note.path: re.findall(r"#\^([\w-]+)", note.body) for note in notes}
    taken = {one for ids in members.values() for one in ids}
    loose = [one for one in usable.values() if one.id not in taken][-_LOOSE:]
    samples = {
        path: found
        for path, ids in list(members.items())[:_CONCEPTS]
        if (found := [usable[one] for one in ids if one in usable][-_SAMPLED:])
    }
    compared = [*loose, *(one for found in samples.values() for one in found)]
    if not loose or not (table := kit.index.similarities([_said(one) for one in compared])):
        return
    row = {one: table[at] for at, one in enumerate(compared)}
    column = {one: at for at, one in enumerate(compared)}
    groups = [(path, list(found), len(found)) for path, found in samples.items()]
    for one in loose:
        fits = [fmean(row[one][column[other]] for other in group) for _, group, _ in groups]
        if fits and max(fits) >= _ALIKE:
            groups[fits.index(max(fits))][1].append(one)
        else:
            groups.append(("", [one], 0))
    for path, group, old in groups:
        if group[old:] and (path or len({_said(one) for one in group}) >= _FEWEST):
            _write(kit, path, group[old:], plan)


def _write(kit: Kit, path: str, members: list[Episode], plan: SleepPlan) -> None:
    """Episodes are embedded and not copied, so that each stands in one place only."""
    first = None
    if not path:
        stems = names.numbered(names.safe_name(_title(members)))
        free = (f"{CONCEPTS}/{one}.md" for one in stems if not kit.index.resolve(one, True))
        path = next(one for one in free if one not in plan.changes and not kit.vault.stamp(one))
        created = {"created": kit.owner_time.today().isoformat()}
        first = properties.compose(created, f"%% {kit.say('sleep.concept')} %%\n")
    embeds = [f"!{markdown.wikilink(one.path, f'^{one.id}')}" for one in members]
    plan.of(path, first).lines += embeds
    plan.count("concepts")


def _said(one: Episode) -> str:
    """An episode without the wording that every exchange has, which would make them all alike."""
    quoted = [] if one.is_owners else re.findall(r"\A[^“«]*[“«](.*?)[”»]", one.text)
    return without_markup(quoted[0] if quoted else one.text)[:400]


def _title(members: list[Episode]) -> str:
    common = {word for language in LANGUAGES for word in stopwords(language)}
    used = (dict.fromkeys(spelled_words(_said(one))) for one in members)
    counts = Counter(word for words in used for word in words if word not in common and word[2:])
    return ", ".join(word for word, _ in counts.most_common(3)).capitalize()
