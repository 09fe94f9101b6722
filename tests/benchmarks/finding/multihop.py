"""Questions that need two notes, or four, through `search -`, beside the released ranking."""

import json
import re
import tomllib
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.bench import searched, show_beside

K = 8
_FOUR_NOTES = "bridge_comparison"


def path_of(title):
    return re.sub(r'[\\/:*?"<>|#^\[\]]', "", title).lstrip(".") + ".md"


def questions(stride):
    """Each with its half, its kind and the paths of the notes that it needs."""
    text = Path(__file__).with_name("multihop_questions.toml").read_text(encoding="utf-8")
    return [
        (question, half, kind, set(map(path_of, titles)))
        for half, kinds in tomllib.loads(text).items()
        for kind, asked in kinds.items()
        for question, titles in list(asked.items())[::stride]
    ]


def scores(rig, asked):
    done = rig.command("reindex", seconds=None)
    assert not done.returncode, done.stderr
    answers = searched(rig, [question for question, *_ in asked], K)
    found = defaultdict(list)
    for (_, half, kind, needed), hits in zip(asked, answers, strict=True):
        is_right = needed <= {hit["path"] for hit in hits}
        found[half, "all questions"].append(is_right)
        if kind != _FOUR_NOTES:
            found[half, "all that need two notes"].append(is_right)
        found[half, f"  {kind.replace('_', ' ')}"].append(is_right)
    return found


def run(bench):
    passages = json.loads((bench.data / "multihop/passages.json").read_text(encoding="utf-8"))
    rig, asked = bench.rig(), questions(bench.stride)
    for passage in passages:
        (rig.root / path_of(passage["title"])).write_text(passage["text"], encoding="utf-8")
    with bench.models():
        ours = scores(rig, asked)
    theirs = {}
    if bench.release:
        with bench.released():
            theirs = scores(rig, asked)
    for half in dict.fromkeys(half for half, _ in ours):
        print(f"  {half.replace('_', ' ')}: every note that is needed is among {K} hits")
        for key in (key for key in ours if key[0] == half):
            show_beside(f"  {key[1]}", ours[key], theirs.get(key))
