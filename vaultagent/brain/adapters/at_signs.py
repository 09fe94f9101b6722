"""Hide at signs from a program, which reads the file that `@path` names even with no tools."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Disguise:
    """How the at signs that a program would act on are written for it."""

    acted_on: str
    shown: str
    copied: str  # how the model may write one back, in plain text or in JSON

    def put_on(self, text: str) -> str:
        return re.sub(self.acted_on, lambda _: self.shown, text)

    def take_off(self, text: str) -> str:
        return re.sub(self.copied, "@", text)


# Claude Code acts on one that starts a word. One inside a link or an address is left, unless a
# path follows it.
_WORD_START = Disguise(r'(?<![A-Za-z0-9/=_.+%&?#-])@|@(?=[/~\\"]|\.\.?[/\\])', "＠", r"＠|\\uff20")
# Gemini CLI acts on every one that has no backslash before it, and leaves the backslash in.
_ESCAPED = Disguise(r"(?<!\\)@", "\\@", r"\\{1,2}@")


def disguise_for(program: str) -> Disguise:
    return _ESCAPED if program == "gemini" else _WORD_START
