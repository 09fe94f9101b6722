"""Agent/Reports: a note of text and charts, with each chart as a file beside it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from vaultagent.core.wording import Language, say
from vaultagent.insight import charts
from vaultagent.insight.beats import Beat
from vaultagent.library.intake.inbox import free_path
from vaultagent.mind.character.inner_state import need_name
from vaultagent.mind.turn.kit import Kit
from vaultagent.psyche.affect import Pad
from vaultagent.psyche.needs import FULL
from vaultagent.vault.layout import REPORTS
from vaultagent.vault.markup import markdown


@dataclass(frozen=True)
class Chart:
    name: str
    svg: str


def write(kit: Kit, title: str, blocks: Sequence[str | Chart]) -> str:
    """Always a new note, since the owner may have written in an earlier one."""
    path = free_path(kit.vault, f"{REPORTS}/{title} {kit.owner_time.wall():%Y-%m-%d}.md")
    stem, texts = path.rpartition("/")[2].removesuffix(".md"), []
    for block in blocks:
        if isinstance(block, Chart):
            file = free_path(kit.vault, f"{REPORTS}/Charts/{stem} {block.name}.svg")
            kit.writer.create(file, block.svg, "report")
            block = f"!{markdown.wikilink(file)}"
        texts.append(block)
    kit.writer.create(path, "\n\n".join(texts) + "\n", "report")
    return path


def beat_charts(beats: Sequence[tuple[datetime, Beat]], language: Language) -> list[Chart]:
    names = dict.fromkeys(name for _, beat in beats for name in beat.levels)
    levels = {
        need_name(name, language): [(time, b.levels[name]) for time, b in beats if name in b.levels]
        for name in names
    }
    mood = {
        say(f"chart.{part}", language): [(time, beat.mood[at]) for time, beat in beats]
        for at, part in enumerate(Pad._fields)
    }
    done = Counter(beat.action for _, beat in beats if beat.action != "rest").most_common()
    actions = {say(f"action.{action}", language): count for action, count in done}
    drawn = {
        "needs": levels and charts.panels(say("chart.needs", language), levels, 0, FULL),
        "mood": beats and charts.lines(say("chart.mood", language), mood, -1, 1),
        "actions": actions and charts.bars(say("chart.actions", language), actions),
    }
    return [Chart(name, svg) for name, svg in drawn.items() if isinstance(svg, str)]
