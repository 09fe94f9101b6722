"""Agent/Said.md: each message that nobody asked for, sent or waiting. All pass the gate here."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from vaultagent.core.cache import digest
from vaultagent.core.wording import say
from vaultagent.mind import quiet
from vaultagent.mind.calendar import Calendar
from vaultagent.mind.memory import shortened
from vaultagent.mind.outbox import Outbox
from vaultagent.psyche import speech
from vaultagent.psyche.speech import Claims, Delay, Refusal, Remark
from vaultagent.search.passages import plain
from vaultagent.vault import markdown, properties
from vaultagent.vault.files import SAID, STATE, Note, Vault
from vaultagent.vault.writer import Writer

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


class Voice:
    def __init__(self, vault: Vault, writer: Writer, outbox: Outbox, calendar: Calendar) -> None:
        self._vault = vault
        self._writer = writer
        self._outbox = outbox
        self._calendar = calendar

    def offer(self, remark: Remark, claims: Claims, outside: bool) -> Refusal | None:
        """What is not refused waits for `release`, in place of older news of its subject."""
        remark = replace(remark, text=" ".join(remark.text.split()))
        with self._writer.turn():
            rows = self._rows()
            said = [_bare(row.remark) for row in rows if row.state != _DROPPED]
            initiative = self._vault.settings.initiative
            refusal = speech.refusal(
                _bare(remark), claims, initiative, said, self._unanswered(rows)
            )
            if not refusal:
                older = (
                    r for r in rows if r.state == _WAITING and r.remark.subject == remark.subject
                )
                new = _Row(_WAITING, self._calendar.now(), remark, outside)
                self._write([*(replace(row, state=_DROPPED) for row in older), new])
            return refusal

    def release(self) -> tuple[int, Delay | None]:
        """Send all that waits as one message. Returns how many went, or why they must wait."""
        with self._writer.turn():
            now, waiting = self._calendar.now(), [r for r in self._rows() if r.state == _WAITING]
            if moot := [row for row in waiting if self._is_moot(row)]:
                self._write([replace(row, state=_DROPPED) for row in moot])
            if not (waiting := [row for row in waiting if row not in moot]):
                return 0, None
            if delay := self.delay():
                return 0, delay
            texts = [row.remark.text for row in waiting]
            text = markdown.listing(texts) if texts[1:] else texts[0]
            key, outside = digest(*(row.key for row in waiting)), any(r.outside for r in waiting)
            self._outbox.tell(shortened(plain(texts[0]), 60), text, key, outside)
            self._write([replace(row, state=_SENT, time=now) for row in waiting])
            return len(waiting), None

    def delay(self) -> Delay | None:
        calendar, settings, now = self._calendar, self._vault.settings, self._calendar.now()
        sent = {row.time for row in self._rows() if row.state == _SENT and row.time <= now}
        return speech.delay(
            quiet.in_quiet_hours(settings, calendar.wall())
            or quiet.asked_until(self._vault, calendar) is not None,
            (now - max(sent)).total_seconds() / 60 if sent else float("inf"),
            settings.message_cooldown_minutes,
            sum(calendar.wall(time).date() == calendar.wall().date() for time in sent),
            settings.daily_messages,
        )

    def may_converse(self) -> bool:
        """Whether starting a conversation could get through now, so is worth a model's call."""
        social = self._vault.settings.initiative == "social"
        return social and not self._unanswered(self._rows()) and not self.delay()

    def last_conversation(self) -> datetime | None:
        return max((row.time for row in self._rows() if not row.remark.subject), default=None)

    def said_of(self, subject: str) -> list[str]:
        rows = (row for row in self._rows() if row.state != _DROPPED)
        return [plain(row.remark.text) for row in rows if row.remark.subject == subject]

    def _is_moot(self, row: _Row) -> bool:
        subject = row.remark.subject
        gone = "/" in subject and (
            not self._vault.stamp(subject) or self._vault.is_private(subject)
        )
        never = self._vault.settings.initiative == "never"
        return never or gone or self._calendar.now() - row.time > _STALE

    def _unanswered(self, rows: list[_Row]) -> bool:
        state = self._vault.read(STATE)
        answered = self._calendar.read(state.get("agent_last_answer")) if state else None
        begun = (row for row in rows if not row.remark.subject and row.state != _DROPPED)
        return any(answered is None or answered < row.time for row in begun)

    def _rows(self) -> list[_Row]:
        note, rows = self._vault.read(SAID), []
        for found in _ROW.finditer(note.text if note else ""):
            with suppress(ValueError, TypeError):
                subject, version, outside = json.loads(found[4])
                if time := self._calendar.read(found[2]):
                    remark = Remark(found[3], str(subject), str(version))
                    rows.append(_Row(found[1].lower(), time, remark, bool(outside), found[0]))
        return rows

    def _write(self, changed: list[_Row]) -> None:
        """Old rows go too, but for the last conversation, which may still await its answer."""
        last, now = self.last_conversation(), self._calendar.now()
        old = [row.line for row in self._rows() if now - row.time > _KEPT and row.time != last]

        def rewritten(note: Note) -> str:
            text = note.text.rstrip("\n") + "\n" * (1 if _ROW.search(note.text) else 2)
            for line in old:
                text = text.replace(line, "")
            for row in changed:
                line = self._line(row)
                text = text.replace(row.line.rstrip("\n"), line) if row.line else f"{text}{line}\n"
            return text

        help_text = say("said.help", self._vault.settings.language)
        self._writer.create(
            SAID, properties.compose({"agent_origin": "outside"}, help_text), "said"
        )
        self._writer.edit(SAID, rewritten, "said")

    def _line(self, row: _Row) -> str:
        facts = json.dumps([row.remark.subject, row.remark.version, row.outside])
        facts = facts.replace("%", "\\u0025").replace("<", "\\u003c")
        return f"- [{row.state}] {self._calendar.stored(row.time)} {row.remark.text} %%{facts}%%"


def _bare(remark: Remark) -> Remark:
    """Its words alone: the link to its subject would make any two remarks on that seem alike."""
    return replace(remark, text=plain(re.sub(r"\[\[[^\]]*\]\]", "", remark.text)))
