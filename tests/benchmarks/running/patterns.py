"""Pump every regular expression in the source, and name those that take more than linear time."""

import ast
import importlib
import random
import re
import signal
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from re import _parser

import vaultagent

PACKAGE = Path(vaultagent.__file__).parent
ANCHORED = {"match", "fullmatch"}
SCANNING = {"search", "sub", "subn", "split", "findall", "finditer"}
CHARACTERS = "a1 \n\t.-_,:/*[(<%#A\\"
SAMPLES, LONGEST_PIECE, MOST_PUMPS = 30, 3, 500
SMALL, LARGE = 1_500, 6_000
NOTICEABLE, PATIENCE = 0.0015, 0.5  # seconds


@dataclass(frozen=True)
class Use:
    place: str
    pattern: re.Pattern
    method: str


@dataclass(frozen=True)
class Pump:
    opening: str
    piece: str

    def text(self, length):
        return self.opening + self.piece * (length // len(self.piece)) + "\x01\n\x01"


def run(bench):
    uses, built_later = collect()
    slow = [(use, found) for use in uses if (found := worst_pump(use))]
    for use, (pump, seconds) in slow:
        print(f"  {use.place} {use.method}: {pump.opening!r} + {pump.piece!r} * n, {seconds:.3f} s")
    print(f"  {len(slow)} of {len(uses)} uses of a pattern grow faster than their text")
    print(f"  not pumped, being built at run time: {', '.join(built_later)}")


def collect():
    """Each pattern with each way in which it is applied, and the places that cannot be read."""
    files = sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "__main__.py"})
    trees = {file: ast.parse(file.read_text()) for file in files}
    uses, built_later = [], []
    everywhere = _methods_by_name(trees.values())
    for file, tree in trees.items():
        here = _methods_by_name([tree])
        names = {
            node.value: ast.unparse(node.targets[0])
            for node in ast.walk(tree)
            if isinstance(node, ast.Assign)
        }
        for call in filter(_takes_a_pattern, ast.walk(tree)):
            place = f"{file.relative_to(PACKAGE)}:{call.lineno}"
            try:
                pattern = _pattern_in(call, file)
            except NameError:
                built_later.append(place)
                continue
            methods = {call.func.attr}
            if call.func.attr == "compile":
                name = names.get(call, "_")
                methods = (here if name.startswith("_") else everywhere)[name]
                methods = methods or _methods_of_locals(here) or {"search"}
            ways = {"finditer"} if methods & SCANNING else methods
            uses += [Use(place, pattern, method) for method in sorted(ways)]
        known = {use.pattern for use in uses}
        for name, value in _scope_of(file).items():
            place = f"{file.relative_to(PACKAGE)}:{name}"
            uses += [Use(place, one, "finditer") for one in _listed_in(value) if one not in known]
    return [use for use in uses if isinstance(use.pattern.pattern, str)], built_later


def worst_pump(use):
    """A text of which four times as much takes over nine times as long, and that time."""
    for pump in _pumps(use.pattern):
        if _seconds(use, pump.text(SMALL)) < NOTICEABLE:
            continue
        small, large = (
            min(_seconds(use, pump.text(length)) for _ in range(2)) for length in (SMALL, LARGE)
        )
        if large >= PATIENCE or large > 9 * small:
            return pump, large
    return None


def _takes_a_pattern(node):
    return (
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and ast.unparse(node.func.value) == "re"
        and node.func.attr in {"compile", *ANCHORED, *SCANNING}
    )


def _methods_by_name(trees):
    methods = defaultdict(set)
    for tree in trees:
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and node.attr in ANCHORED | SCANNING:
                for name in re.findall(r"\w+", ast.unparse(node.value)):
                    methods[name].add(node.attr)
    return methods


def _methods_of_locals(methods):
    """A pattern in a table is applied through a local name, as a loop's."""
    return set().union(*(used for name, used in methods.items() if name.islower() and name != "re"))


def _scope_of(file):
    module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
    return vars(importlib.import_module(module))


def _listed_in(value):
    """The patterns in a module's table of them."""
    for item in value if isinstance(value, list | tuple) else ():
        yield from [item] if isinstance(item, re.Pattern) else _listed_in(item)


def _pattern_in(call, file):
    scope = _scope_of(file)
    flags = [word.value for word in call.keywords if word.arg == "flags"]
    flags += [given for given in call.args[1:] if re.fullmatch(r"re\.[A-Z].*", ast.unparse(given))]
    return re.compile(*(eval(ast.unparse(node), scope) for node in [call.args[0], *flags]))


def _pumps(pattern):
    """Texts that match are cut short, and the start or the last piece of each is repeated."""
    chance = random.Random(0)
    tree = _parser.parse(pattern.pattern, pattern.flags)
    pumps = {}
    for _ in range(SAMPLES):
        sample = _sample(tree, chance)
        for end in range(1, len(sample) + 1):
            start = sample[:end]
            pumps |= dict.fromkeys([Pump("", start), Pump("", f"{start} ")])
            for size in range(1, min(end, LONGEST_PIECE) + 1):
                pumps[Pump(start[:-size], start[-size:])] = None
            pumps |= dict.fromkeys(Pump(start, blank) for blank in " \n")
    plain = [Pump(opening, character) for character in CHARACTERS for opening in ("", "a")]
    return plain + chance.sample(list(pumps), min(len(pumps), MOST_PUMPS))


def _sample(tree, chance):
    text = ""
    for operation, value in tree:
        kind = str(operation)
        if kind == "LITERAL":
            text += chr(value)
        elif kind in ("IN", "ANY", "NOT_LITERAL"):
            text += chance.choice(_members(operation, value) or "a")
        elif kind == "BRANCH":
            text += _sample(chance.choice(value[1]), chance)
        elif kind == "SUBPATTERN":
            text += _sample(value[-1], chance)
        elif kind == "ATOMIC_GROUP":
            text += _sample(value, chance)
        elif kind == "ASSERT":
            text += _sample(value[1], chance)
        elif kind.endswith("_REPEAT"):
            least, most, inner = value
            times = chance.randint(least, min(most, least + 2))
            text += "".join(_sample(inner, chance) for _ in range(times))
    return text


def _members(operation, value):
    named = ""
    if str(operation) == "IN":
        named = "".join(chr(code) for kind, code in value if str(kind) == "LITERAL")
        named += "".join(chr(ends[0]) for kind, ends in value if str(kind) == "RANGE")
    one = re._compiler.compile(_parser.SubPattern(_parser.State(), [(operation, value)]), re.U)
    return [character for character in CHARACTERS + named if one.match(character)]


def _seconds(use, text):
    """Processor time, so that a busy machine does not count."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    started = time.thread_time()
    try:
        found = getattr(use.pattern, use.method)(text)
        if use.method == "finditer":
            sum(1 for _ in found)
    except TimeoutError:
        return PATIENCE
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - started
