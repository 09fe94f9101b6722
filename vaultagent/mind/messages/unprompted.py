"""Agent/Said.md: each message that nobody asked for, sent or waiting. All pass the gate here."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.mind.messages import quiet_hours
from vaultagent.mind.messages.outbox import Outbox
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.psyche import message_gate
from vaultagent.psyche.message_gate import Claims, Delay, Refusal, Remark
from vaultagent.search.passages import without_markup
from vaultagent.text.cut import shortened
from vaultagent.vault.layout import SAID, STATE
from vaultagent.vault.markup import markdown, properties
from vaultagent.vault.markup.inert import link_or_name
from vaultagent.vault.note import Note

_KEPT = timedelta(days=30)
_STALE = timedelta(days=2)
_ROW = re.compile(r"^- \[(.)\] (\S+) (.*) %%(\[.*\])%%\n?", re.MULTILINE)
_WAITING, _SENT, _DROPPED = " ", "x", "-"


@dataclass(frozen=True)
class _Row:
    state: str
    time: datetime
    remark: Remark  # its text is one line of safe Markdown
    outside: bool
    line: str = ""  # as the note has it

    @property
    def key(self) -> str:
        return digest(self.remark.subject, self.remark.version, self.remark.text)


@dataclass
class UnpromptedMessages(Bookkeeper):
    _outbox: Outbox

    def offer(
        self, remark: Remark, claims: Claims, outside: bool, within: timedelta = timedelta.max
    ) -> Refusal | None:
        """Queue a remark for `release`, unless refused. It may repeat one older than `within`."""
        remark = replace(remark, text=" ".join(remark.text.split()))
        with self._writer.turn():
            rows, now = self._rows(), self._owner_time.now()
            said = [_bare(row.remark) for row in self._standing(rows) if now - row.time < within]
            initiative = self._vault.settings.initiative
            unanswered = self._unanswered(rows)
            refusal = message_gate.refusal(_bare(remark), claims, initiative, said, unanswered)
            if not refusal:
                self._write([_Row(_WAITING, now, remark, outside)])
            return refusal

    def release(self) -> tuple[int, Delay | None]:
        """Send all that waits as one message. Returns how many went, or why they must wait."""
        with self._writer.turn():
            now, rows = self._owner_time.now(), self._standing(self._rows())
            if not (waiting := [row for row in rows if row.state == _WAITING]):
                return 0, None
            if delay := self.delay():
                return 0, delay
            texts = [row.remark.text for row in waiting]
            text = markdown.listing(texts) if texts[1:] else texts[0]
            key, outside = digest(*(row.key for row in waiting)), any(r.outside for r in waiting)
            notes = [row.remark.subject for row in waiting if "/" in row.remark.subject]
            title = shortened(without_markup(texts[0]), 60)
            self._outbox.tell(title, text, key, outside, about=notes)
            self._write([replace(row, state=_SENT, time=now) for row in waiting])
            return len(waiting), None

    def drop_moot(self) -> list[str]:
        """Strike out what waits in vain. Returns a line for the log about each."""
        with self._writer.turn():
            rows = self._rows()
            moot = {row: why for row in rows if (why := self._why_moot(row, rows))}
            if moot:
                self._write([replace(row, state=_DROPPED) for row in moot])
        link, lines = link_or_name(SAID), []
        for row, why in moot.items():
            time = self._owner_time.formatted(row.time, self._language)
            reason = self._say(f"said.{why}")
            lines.append(self._say("said.dropped", time=time, link=link, reason=reason))
        return lines

    def subjects(self) -> set[str]:
        return {row.remark.subject for row in self._rows()}

    def follow(self, old: str, new: str, edited: str | None = None) -> None:
        """A note has been renamed. What was said of it, or waits to be, goes with it.

        If it may be another note, `edited` is its text, and only what is about that goes.
        """
        link = re.compile(rf"\[\[{re.escape(old.removesuffix('.md'))}(?:[#|][^\[\]]*)?\]\]")

        def moved(row: _Row) -> _Row:
            text = link.sub(lambda _: link_or_name(new), row.remark.text)
            return replace(row, remark=Remark(text, new, row.remark.version))

        with self._writer.turn():
            rows = [row for row in self._rows() if row.remark.subject == old]
            if edited is not None:
                rows = [row for row in rows if message_gate.is_about(_bare(row.remark), edited)]
            if rows:
                self._write([moved(row) for row in rows])

    def quiet_until(self) -> datetime | None:
        """The end of the quiet that the owner asked for, while it lasts."""
        return quiet_hours.asked_until(self._vault, self._owner_time)

    def delay(self) -> Delay | None:
        owner_time, settings, now = self._owner_time, self._vault.settings, self._owner_time.now()
        sent = {row.time for row in self._rows() if row.state == _SENT and row.time <= now}
        quiet = quiet_hours.in_quiet_hours(settings, owner_time.wall()) or bool(self.quiet_until())
        minutes = (now - max(sent)).total_seconds() / 60 if sent else float("inf")
        today = sum(owner_time.wall(time).date() == owner_time.today() for time in sent)
        cooldown = settings.message_cooldown_minutes
        return message_gate.delay(quiet, minutes, cooldown, today, settings.daily_messages)

    def may_converse(self) -> bool:
        """Whether starting a conversation could get through now, so is worth a model's call."""
        social = self._vault.settings.initiative == "social"
        return social and not self._unanswered(self._rows()) and not self.delay()

    def last_conversation(self) -> datetime | None:
        return max((row.time for row in self._rows() if not row.remark.subject), default=None)

    def said_of(self, subject: str) -> list[tuple[str, bool]]:
        """Each text, and whether it has been sent yet."""
        rows = (row for row in self._standing(self._rows()) if row.remark.subject == subject)
        return [(without_markup(row.remark.text), row.state == _SENT) for row in rows]

    def _standing(self, rows: list[_Row]) -> list[_Row]:
        """What has been sent, or will be."""
        return [row for row in rows if row.state != _DROPPED and not self._why_moot(row, rows)]

    def _why_moot(self, row: _Row, rows: list[_Row]) -> str:
        subject, vault = row.remark.subject, self._vault
        if row.state != _WAITING:
            return ""
        if vault.settings.initiative == "never":
            return "never"
        if self._owner_time.now() - row.time > _STALE:
            return "stale"
        if "/" not in subject:
            return ""
        if not vault.stamp(subject) or self._is_withheld(subject):
            return "gone"
        for later in rows[rows.index(row) + 1 :]:
            if later.remark.subject == subject and later.state != _DROPPED:
                with suppress(Failure, OSError):
                    note = vault.read(subject) if subject.endswith(".md") else None
                    newer, older = _bare(later.remark), _bare(row.remark)
                    if note and message_gate.outdates(newer, older, note.text):
                        return "outdated"
        return ""

    def _is_withheld(self, path: str) -> bool:
        with suppress(Failure, OSError):
            return self._vault.privacy.withholds(path)
        return self._vault.privacy.is_private(path)

    def _unanswered(self, rows: list[_Row]) -> bool:
        state = self._vault.read(STATE)
        answered = self._owner_time.read(state.get("agent_last_answer")) if state else None
        begun = (row for row in rows if not row.remark.subject and row.state != _DROPPED)
        return any(answered is None or answered < row.time for row in begun)

    def _rows(self) -> list[_Row]:
        note, rows = self._vault.read(SAID), []
        for found in _ROW.finditer(note.text if note else ""):
            with suppress(ValueError, TypeError):
                subject, version, outside = json.loads(found[4])
                if time := self._owner_time.read(found[2]):
                    remark = Remark(found[3], str(subject), str(version))
                    rows.append(_Row(found[1].lower(), time, remark, bool(outside), found[0]))
        return rows

    def _write(self, changed: list[_Row]) -> None:
        """Old rows go too, but for the last conversation, which may still await its answer."""
        last, now = self.last_conversation(), self._owner_time.now()
        old = [row.line for row in self._rows() if now - row.time > _KEPT and row.time != last]

        def rewritten(note: Note) -> str:
            text = note.text.rstrip("\n") + "\n" * (1 if _ROW.search(note.text) else 2)
            for line in old:
                text = text.replace(line, "")
            for row in changed:
                line = self._line(row)
                text = text.replace(row.line.rstrip("\n"), line) if row.line else f"{text}{line}\n"
            return text

        help_text = self._say("said.help")
        first = properties.compose({"agent_origin": "outside"}, help_text)
        self._writer.create(SAID, first, "said")
        self._writer.edit(SAID, rewritten, "said")

    def _line(self, row: _Row) -> str:
        facts = markdown.as_json([row.remark.subject, row.remark.version, row.outside])
        return f"- [{row.state}] {self._owner_time.stored(row.time)} {row.remark.text} %%{facts}%%"


def _bare(remark: Remark) -> Remark:
    """A remark's words alone: the link to their subject would make any two seem alike."""
    return replace(remark, text=without_markup(re.sub(r"\[\[[^\[\]]*\]\]", "", remark.text)))
