"""An exported chat as conversation notes, one for each day. A message is imported once."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from vaultagent.channels.formatting import to_markdown
from vaultagent.channels.telegram_export import Chat, Said
from vaultagent.core.wording import say
from vaultagent.library.captures import Capture, link_capture
from vaultagent.library.links import links_in
from vaultagent.mind import record
from vaultagent.mind.turn import Kit
from vaultagent.vault import names, properties
from vaultagent.vault.files import IMPORTED
from vaultagent.vault.inert import inert_line

_JOB = "import"


def add(kit: Kit, chat: Chat) -> int:
    """Returns how many of its messages were new."""
    folder = _folder(kit, chat)
    notes = filter(None, map(kit.vault.read, kit.vault.walk(folder).files))
    known = {one for note in notes for one in re.findall(r"^\^[mf]-(\w+)$", note.text, re.M)}
    days: dict[date, list[str]] = defaultdict(list)
    for said in chat.messages:
        key = f"t{said.id}".replace("-", "n")
        if key not in known and (text := _text(said)):
            known.add(key)
            wall = kit.calendar.wall(kit.calendar.moment(said.time))
            label = "telegram"
            if said.forwarded_from is not None:
                label += f", {say('chat.forwarded', kit.language)} {_name(said.forwarded_from)}"
            mark = "m" if said.by_owner and said.forwarded_from is None else "f"
            days[wall.date()].append(record.entry(wall, _name(said.sender), label, text, mark, key))
    for day, entries in days.items():
        kit.writer.create(
            f"{folder}/{day}.md", properties.compose({"agent_chat": chat.id}, ""), _JOB
        )
        record.append_to_day(kit.writer, folder, day, "\n\n".join(entries), _JOB)
    return sum(map(len, days.values()))


def links(chat: Chat) -> Iterator[Capture]:
    for said in chat.messages:
        yield from map(link_capture, links_in(to_markdown(said.text, True), indented_code=False))


def _folder(kit: Kit, chat: Chat) -> str:
    """Found by the id in its notes, since the chat or the folder may have been renamed."""
    vault = kit.vault
    samples = {
        path.rpartition("/")[0]: path for path in vault.walk(IMPORTED).files if path.endswith(".md")
    }
    for folder, path in sorted(samples.items()):
        if (note := vault.read(path)) and note.get("agent_chat") == chat.id:
            return folder
    short = names.safe_name(chat.name.encode(errors="replace")[:80].decode(errors="ignore"), "Chat")
    return f"{IMPORTED}/{short} {chat.id}"


def _text(said: Said) -> str:
    """Inert, the owner's too: it was not written for a vault."""
    attached = f"📎 {inert_line(said.attached)}" if said.attached else ""
    return "\n\n".join(filter(None, [to_markdown(said.text, True), attached]))


def _name(name: str) -> str:
    return inert_line(re.sub(r"[*()]", "", name[:100])) or "?"
