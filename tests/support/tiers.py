"""Which tests `make quick` leaves out. A test is marked by the names that its code reaches."""

import inspect
import os
from functools import cache
from pathlib import Path

from tests.support.guard import costly

# The most costly first, which is the order in which the tests are run.
MARKS = ("browser", "models", "process", "slow")
_TELLING_NAMES = {
    "browser": {"CHROMIUM"},
    "models": {"tiny_whisper", "search_models", "download_voice", "videos", "DEMO_VIDEO"},
    "process": {"COMMAND", "command", "running", "_FORKS"},
}


def mark(item):
    for name, telling in _TELLING_NAMES.items():
        if telling & names_reached(item):
            item.add_marker(name)


def rank(item):
    return min((MARKS.index(name) for name in marks_of(item)), default=len(MARKS))


def marks_of(item):
    return {marker.name for marker in item.iter_markers()}.intersection(MARKS)


def names_reached(item):
    """The names in a test, its fixtures, its parameters and the helpers that these call."""
    fixtures = (one.func for same in item._fixtureinfo.name2fixturedefs.values() for one in same)
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    functions = filter(_is_ours, [item.function, *fixtures, *parameters])
    return set(item.fixturenames).union(*map(_names_from, functions))


def unmarked_uses(item):
    """The marks that a test without any has earned since the last call."""
    record = Path(os.environ[costly.RECORD])
    used = set(record.read_text().split())
    record.write_text("")
    return set() if marks_of(item) else used


@cache
def _names_from(start):
    names, seen, waiting = set(), set(), [start]
    while waiting:
        if (helper := inspect.unwrap(waiting.pop())) in seen:
            continue
        seen.add(helper)
        if inspect.isclass(helper):
            # Every rig could start the command. Only a call of its method tells that one does.
            if not helper.__name__.endswith("Rig"):
                waiting += filter(_is_ours, vars(helper).values())
            continue
        own = _names_in(helper.__code__)
        names |= own
        values = [helper.__globals__.get(name) for name in own]
        for module in list(filter(inspect.ismodule, values)):
            if module.__name__.startswith("tests."):
                values += (vars(module).get(name) for name in own)
        waiting += filter(_is_ours, values)
    return names


def _names_in(code):
    inner = (_names_in(one) for one in code.co_consts if inspect.iscode(one))
    return set(code.co_names).union(*inner)


def _is_ours(value):
    is_code = inspect.isfunction(value) or inspect.isclass(value)
    return is_code and value.__module__.startswith("tests.")
