"""What the commands print. Results go to standard output, and everything else to standard error."""

import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache

from vaultagent.core.progress import Progress
from vaultagent.core.wording import Language, say

VAULT_HELP = "The vault. Default: VAULTAGENT_VAULT, else the vault around this folder."
# Titles and errors quote outside text, which must not be able to steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_ANNOUNCED_STAGES = ("model", "listening", "search_model", "embedding")
_printing = threading.Lock()
MoveBar = Callable[[str, Progress | None], None]  # by its key; None takes the bar away


def tamed(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def out(line: str) -> None:
    with _printing:
        print(tamed(line), flush=True)


def err(line: str) -> None:
    # The agent carries on if whatever was reading its messages has gone.
    with _printing, suppress(OSError):
        print(tamed(line), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(label: str, language: Language) -> Iterator[Callable[[Progress], None]]:
    """One bar, which costs nothing until there is progress to show."""
    with ExitStack() as stack:
        opened = cache(lambda: stack.enter_context(progress_bars({"": label}, language)))
        yield lambda now: opened()("", now)


@contextmanager
def progress_bars(labels: dict[str, str], language: Language) -> Iterator[MoveBar]:
    """A bar for each label."""
    from rich import progress as rich
    from rich.console import Console
    from rich.table import Column

    console = Console(stderr=True)
    name = Column(no_wrap=True, overflow="ellipsis", max_width=max(20, console.width // 3))
    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False, table_column=name),
        rich.BarColumn(bar_width=24),
        rich.TaskProgressColumn(),
        rich.TextColumn("{task.fields[stage]}"),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=sys.stdout.isatty(),
    )
    shown: dict[str, tuple[rich.TaskID, tuple[str, bool]]] = {}

    def show(key: str, now: Progress | None) -> None:
        look = (now.stage, now.fraction is None) if now else None
        if key in shown and shown[key][1] != look:
            earlier = shown.pop(key)
            bars.remove_task(earlier[0])
            announced = look is not None and earlier[1][0] == look[0]
        else:
            announced = key in shown
        if now is None or look is None:
            return
        stage = say(f"stage.{now.stage}", language)
        if key not in shown:
            total = None if now.fraction is None else 1
            shown[key] = bars.add_task(tamed(labels[key]), total=total, stage=stage), look
        bars.update(shown[key][0], completed=now.fraction)
        if not console.is_terminal and not announced and now.stage in _ANNOUNCED_STAGES:
            err(f"{labels[key]}: {stage}")

    with bars:
        yield show
