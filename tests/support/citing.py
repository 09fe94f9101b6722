"""A small library, and a turn that has been shown it, for the tests of citations."""

import re

from vaultagent.mind.turn.checking import checked
from vaultagent.mind.turn.turn import Turn

HEAT = "A hot heap reaches 65 degrees within three days, which kills the seeds of most weeds."
AIR = "Turning the pile brings oxygen to the bacteria, and it can't turn sour or smell of ammonia."
WORMS = "Marta Olmedo found in 1987 that earthworms double the nitrogen which tomatoes absorb."
SLEEP = "Sleep consolidates memory, because the hippocampus replays the day to the cortex."
NAP = "A nap of twenty minutes restores attention without leaving any grogginess behind."
HOSE = "The green hose hangs behind the door of the garden shed."


def source(title, *blocks, summary="What the source is about, in brief."):
    head = (
        f"---\ntitle: {title}\nsource: https://example.org/{len(title)}\nagent_kind: article\n---\n"
    )
    return f"{head}## Summary\n\n{summary}\n\n## Content\n\n" + "\n\n".join(blocks) + "\n"


class Desk:
    def __init__(self, rig):
        self.rig, self.kit = rig, rig.agent.kit
        rig.write("Library/Compost.md", source("How compost works", HEAT, "### Air", AIR, WORMS))
        rig.write("Library/Sleep.md", source("Why we sleep", SLEEP, NAP))
        rig.write(
            "Home/Garden.md", f"# Tools\n\n{HOSE}\n\nThe rake is broken at the handle. ^rake\n"
        )
        self.kit.index.look_for_private()

    def turn(self, asked="What do my sources say?"):
        turn = Turn(self.kit, "0123456789abcdef", asked)
        for path in ("Library/Compost.md", "Library/Sleep.md", "Home/Garden.md"):
            if note := self.kit.notes.peek(path):
                turn.shown_note(note)
        return turn

    def check(self, text, again=None, **more):
        return checked(self.turn(**more), text, again)

    def block(self, name, block_id):
        """The words before an id in a note, which must be there once."""
        text = self.rig.note(f"{name}.md").text
        (found,) = re.findall(rf"(?m)^(.+?)(?: |\n\n)\^{block_id}$", text)
        return found

    def spelled(self, markdown):
        """The text with each link to a block as <the block's first two words>."""

        def opening(link):
            return f"<{' '.join(self.block(link[1], link[2]).split()[:2])}>"

        return re.sub(r"\[\[([^\[\]#|]+)#\^([\w-]+)\\?\|[^\[\]]+\]\]", opening, markdown)
