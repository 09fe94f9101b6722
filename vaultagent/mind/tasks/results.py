"""A task's result in Agent/Notes: its layout, and which of its words are the owner's."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.core.wording import Message, phrasings
from vaultagent.mind.tasks.task_notes import result_ids
from vaultagent.mind.tasks.writing import ResultText
from vaultagent.mind.turn import agent_notes
from vaultagent.mind.turn.kit import Kit
from vaultagent.text.cut import up_to_each_stop
from vaultagent.vault import names
from vaultagent.vault.layout import AGENDA, NOTES
from vaultagent.vault.markup import markdown, properties, sections
from vaultagent.vault.markup.inert import inert_line, link_or_name
from vaultagent.vault.note import LINK, Note

WRITTEN = "agent_written"  # a checksum of each sentence that the agent wrote, end to end
REVISION = "agent_revision"  # the key of the request that it last carried out

_MARK = 6  # characters
_LINK = re.compile(r" ?\[\[(?P<name>[^\[\]|#\n]*)[^\[\]|\n]*(?:\|(?P<label>[^\[\]\n]*))?\]\]")
_CITED_NAME = re.compile(r"(?<=\[\[)[^\[\]|#\n]*+(?=#)")
_WARNING = "> [!warning] "
_LINE_START = re.compile(r"^[>\s]*+(?:(?:[-*+]|\d{1,9}[.)]|#{1,6}) )?")
# What is kept or lost as one, and else a line, whose sentences are.
_UNIT = re.compile(
    r"(?ms)(?P<whole>^(?P<fence>`{3,}|~{3,}).*?(?:^(?P=fence)|\Z)|^%%.*?(?:%%|\Z)"
    r"|^\$\$.*?(?:\$\$|\Z)|^\|[^\n]*)[^\n]*|^[^\n]+"
)


def create(
    kit: Kit, task: str, title: str, written: ResultText, key: str, own: Sequence[str] = ()
) -> str:
    """`task` is the task's path, and `own` the owner's words in an earlier version."""
    body = _body(kit, task, written, own)
    more = {WRITTEN: _marks_of(body, own)}
    return agent_notes.write(kit, title, body, key, outside=True, more=more)


def apart_from(kit: Kit, task: Note, title: str) -> str:
    """A result with its task's own name would be numbered, as if it were a copy."""
    is_same = names.name_key(title) == names.name_key(task.stem)
    return kit.say("task.result_name", name=title) if is_same else title


def of_task(kit: Kit, task: Note) -> Note | None:
    """The note that the agent wrote for a task, wherever it is now. None if it was deleted."""
    link, ids = LINK.search(task.get("agent_result")), result_ids(task)
    own = [path for one in ids or [task.get("agent_read")] for path in kit.notes.with_id(one)]
    linked = kit.index.resolve(link[1], with_private=True) if link else None
    path = linked if linked and (linked in own or not ids) else next(iter(own), None)
    if path is None and (ids or (link and names.within(link[1], NOTES))):
        return None
    if path is None or names.within(path, AGENDA):
        raise Failure(Message("task.no_text"))
    if (result := kit.notes.peek(path)) is None:
        raise Failure(Message("task.private_result"))
    if result.problem:
        raise Failure(Message("note.bad_properties", reason=result.problem))
    if result.get("agent_kind") or not result.get("agent_id"):
        raise Failure(Message("task.no_text"))
    return result


def revised(kit: Kit, task: str, written: ResultText, key: str, read: Note, now: Note) -> str:
    """The note's new text. Each sentence of the owner's is in it, in its place or set apart."""
    own = owners_words(now, read)
    body = _body(kit, task, written, own)
    changes = {WRITTEN: _marks_of(body, own), REVISION: key}
    return properties.splice(properties.with_body(now.text, f"{body}\n"), changes)


def owners_words(note: Note, read: Note) -> list[str]:
    """What the owner has typed or changed in a result. Neighbouring sentences stay together.

    `read` is the note as it was first read. If that has no marks, it counts as the agent's.
    """
    stated = read.get(WRITTEN) or _marks_of(read.body, ())
    marks = set(re.findall("." * _MARK, stated[1:]))
    found = []
    for sentences in _units(_without_lead(note.body)):
        runs = groupby(sentences, key=lambda one: _mark(one) in marks or not _bare(one))
        found += ["".join(run).strip() for is_agents, run in runs if not is_agents]
    return found


def _left_out(own: Sequence[str], text: str) -> str:
    """Those of the owner's words that a text lacks. The check may add links, or spell them out."""
    unlinked, linked = _LINK.sub("", text), _link_parts(text)

    def is_there(sentence: str) -> bool:
        return _LINK.sub("", _bare(sentence)) in unlinked and _link_parts(sentence) <= linked

    sentences = {words: [one for unit in _units(words) for one in unit] for words in own}
    return "\n\n".join(words for words in own if not all(map(is_there, sentences[words])))


def _link_parts(text: str) -> set[str]:
    """The names and the labels of a text's wikilinks."""
    links = _LINK.findall(text)
    return {part.rpartition("/")[2].casefold() for link in links for part in link if part}


def text_of(note: Note) -> str:
    """A result without the lines that code puts around it."""
    body = _without_lead(note.body).strip()
    while body.startswith(_WARNING):
        body = body.partition("\n")[2].strip()
    if listed := sections.find(body, phrasings("task.sources")):
        body = body[: listed.start] + body[listed.end :]
    for heading in phrasings("task.own_words"):
        body = body.replace(f"## {heading}\n\n", "")
    return body.strip()


def remarks_in(note: Note | None) -> list[str]:
    """What the top of a result says that it lacks."""
    top = _without_lead(note.body).strip().split("\n\n") if note else []
    warnings = takewhile(lambda block: block.startswith(_WARNING), top)
    return [block.removeprefix(_WARNING) for block in warnings]


def is_for(note: Note, task: str) -> bool:
    return link_or_name(task) in note.body.lstrip().partition("\n")[0]


def _body(kit: Kit, task: str, written: ResultText, own: Sequence[str]) -> str:
    kept = _left_out(own, written.cited.markdown)
    remarks = [*written.remarks, *([kit.say("task.own_kept")] if kept else [])]
    blocks = [kit.say("task.for", link=link_or_name(task))]
    blocks += [f"{_WARNING}{remark}" for remark in remarks]
    blocks.append(_without_own_list(written.cited.markdown))
    blocks.append(sections.section(kit.say("task.own_words"), kept).strip())
    blocks.append(sections.section(kit.say("task.sources"), _sources(kit, written)).strip())
    return "\n\n".join(filter(None, blocks))


def _sources(kit: Kit, written: ResultText) -> str:
    sources = [*map(markdown.wikilink, written.cited.paths)]
    sources += [markdown.link(inert_line(url), url) for url in written.urls]
    if sources:
        return markdown.listing(sources)
    if written.named:
        return kit.say("task.uncited", links=", ".join(map(link_or_name, written.named)))
    return kit.say("task.no_sources")


def _without_own_list(text: str) -> str:
    """A model may end with a list of sources too, and one is enough."""
    listed = sections.find(text, phrasings("task.sources"))
    if listed and listed.start and all("[[" in line for line in listed.text.split("\n") if line):
        return (text[: listed.start] + text[listed.end :]).strip()
    return text


def _without_lead(body: str) -> str:
    """Obsidian rewrites the link in the first line when the task is renamed."""
    leads = (re.escape(one).replace(r"\{link\}", r"\[\[.*?\]\]") for one in phrasings("task.for"))
    return re.sub(rf"\A\s*(?:{'|'.join(leads)})", "", body)


def _units(body: str) -> Iterator[list[str]]:
    for unit in _UNIT.finditer(body):
        yield [unit[0]] if unit["whole"] else list(up_to_each_stop(unit[0]))


def _marks_of(body: str, own: Sequence[str]) -> str:
    """It starts with a letter, so that YAML never takes it for a number."""
    theirs = {_mark(one) for words in own for unit in _units(words) for one in unit}
    marks = (_mark(one) for unit in _units(_without_lead(body)) for one in unit if _bare(one))
    return "s" + "".join(mark for mark in dict.fromkeys(marks) if mark not in theirs)


def _mark(sentence: str) -> str:
    """The name in a citation does not count, since Obsidian changes it when a source is renamed."""
    return digest(_CITED_NAME.sub("", _bare(sentence)))[:_MARK]


def _bare(sentence: str) -> str:
    """Without what makes it a heading, an item or a quote. A list's number alone is nothing."""
    return _LINE_START.sub("", sentence, count=1).strip()
