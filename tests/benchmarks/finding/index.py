"""How quick and how small the index is, at one and at ten times a large vault."""

import json
import os
import random
import subprocess
import sys
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from statistics import quantiles
from unittest.mock import patch

import psutil

from tests.benchmarks.bench import MODELS, show, timed
from tests.benchmarks.finding import recall
from tests.support import child_tasks, isolation
from tests.support.rig import until
from vaultagent.app.resident import ipc
from vaultagent.core.errors import Cancelled
from vaultagent.core.settings import Config
from vaultagent.engines.child import Child
from vaultagent.engines.embeddings.encoders import Embedder
from vaultagent.search.store import Store

NOTES = 6_500
PARAGRAPHS, WORDS = 8, 48
QUERIES = 150


def made_up_vault(bench, count):
    """Each word follows the last as it does somewhere in the articles, so frequencies are real."""
    words = " ".join(text for _, text in bench.pages().values()).split()
    following = {}
    for word, after in pairwise([*words, words[0]]):
        following.setdefault(word, []).append(after)
    chance, rig = random.Random(0), bench.rig()

    def paragraph():
        said = [chance.choice(words)]
        for _ in range(chance.randint(WORDS // 4, WORDS * 7 // 4) - 1):
            said.append(chance.choice(following[said[-1]]))
        return " ".join(said)

    for number in range(count):
        file = rig.root / f"Notes/{number // 200}/Note {number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n\n".join(paragraph() for _ in range(PARAGRAPHS)))
    return rig


def ask(state, query, first=False):
    request = {"ask": "search", "query": query, "limit": 10, "first": first}
    request |= {"folders": [], "tags": [], "kinds": [], "since": None, "until": None}
    return ipc.ask(state, request, patience=None)


def state(rig):
    return (ipc.ask(rig.agent.paths.state, {"ask": "status"}) or {}).get("index", {})


def p95(state, questions):
    ask(state, questions[0])
    answers = [timed(ask, state, question) for question in questions]
    assert not any(answer["warnings"] for _, answer in answers)
    assert sum(bool(answer["hits"]) for _, answer in answers) > 0.9 * len(answers)
    cuts = quantiles([1000 * seconds for seconds, _ in answers], n=20)
    return f"{cuts[18]:.0f} ms", f"median {cuts[9]:.0f} ms"


def keywords(bench, rig, count, questions):
    start = time.perf_counter()
    with rig.running() as resident:
        until(lambda: time.sleep(0.2) or state(rig).get("notes", 0) >= count, 3600)
        show(
            "  all searchable by keyword, from first start", f"{time.perf_counter() - start:.1f} s"
        )
        show("  passages", state(rig)["passages"])
        show("  query p95, keywords alone", *p95(rig.agent.paths.state, questions))
        time.sleep(3)
        process = psutil.Process(resident.pid)
        show("  resident memory, idle", f"{process.memory_info().rss / 1e6:.0f} MB")
        rig.write("Notes/0/Note 0.md", "A quokkazebra.")
        seconds, done = timed(rig.command, "search", "quokkazebra", "--json")
        assert json.loads(done.stdout)
        show("  from an edit to its hit, by the command", f"{seconds:.1f} s")


def add_synthetic_vectors(rig):
    """Embedding the large vault would take over an hour. The first batch is real."""

    def stop(now):
        if now.fraction:
            raise Cancelled

    with suppress(Cancelled):
        rig.agent.index.fill(stop)
    places = rig.agent.paths
    rig.restart()
    store = Store(places.index)
    keys = list(store.awaited(10**7))
    (folder,) = places.index.glob("vectors-*")
    importable = os.pathsep.join([os.environ["PYTHONPATH"], str(Path(__file__).parents[3])])
    with patch.dict(os.environ, PYTHONPATH=importable), Child(3600) as child:
        child.call(child_tasks.store_synthetic, lambda _: None, folder, keys)
    store.mark_stored(keys)
    store.close()
    return len(keys)


def embedding_speed(bench):
    rig = made_up_vault(bench, 400)
    index = rig.agent.index
    index.sweep(lambda _: None)
    store = Store(rig.agent.paths.index)
    texts = list(store.awaited(10**6).values())
    store.close()
    marks = []
    index.fill(lambda now: marks.append((time.perf_counter(), now.fraction)))
    rig.restart()
    (start, first), (end, last) = marks[1], marks[-1]  # the first batch loads the model
    ours = (last - first) * len(texts) / (end - start)
    model = Embedder(isolation.download_encoder(Config().embedding_model, MODELS))
    bare = len(texts) / timed(model.passages, texts)[0]
    show(
        "passages embedded and stored a second",
        f"{ours:.0f}",
        f"bare {bare:.0f}: {ours / bare:.0%}",
    )


def released_queries(bench, rig, questions):
    """The released program on the same vault. Its own benchmark makes its synthetic vectors."""
    filling = (
        "import pathlib, sys; from tests.benchmarks import index;"
        "from tests.support.rig import Rig;"
        "rig = Rig(pathlib.Path(sys.argv[1])); rig.agent.index.sweep(lambda _: None);"
        "index.add_synthetic_vectors(rig)"
    )
    with bench.released(reranker_model="none"):
        subprocess.run([sys.executable, "-c", filling, rig.root], cwd=bench.release, check=True)
    for label, names in (("with vectors", {"reranker_model": "none"}), ("reranked", {})):
        with bench.released(**names), rig.running():
            (state,) = Path(os.environ["VAULTAGENT_HOME"]).glob(f"state/{rig.root.name}-*")
            show(f"  released: query p95, {label}", *p95(state, questions))


def run(bench):
    asked = [question for question, _ in next(recall.locomo(bench)).questions]
    articles = json.loads((bench.data / "xquad/xquad.en.json").read_text())["data"]
    asked += [q["question"] for one in articles for p in one["paragraphs"] for q in p["qas"]]
    questions = random.Random(0).sample(asked, QUERIES)
    with bench.models():
        embedding_speed(bench)
    for count in (NOTES, 10 * NOTES) if bench.stride == 1 else (NOTES,):
        rig = made_up_vault(bench, count)
        size = sum(file.stat().st_size for file in rig.root.rglob("*.md"))
        print(f"  {count} notes, {size / 1e6:.0f} MB")
        keywords(bench, rig, count, questions)
        with bench.models(reranker_model="none"):
            rig.restart()
            seconds, stored = timed(add_synthetic_vectors, rig)
            show(f"  storing {stored} synthetic vectors", f"{seconds:.0f} s")
            show(
                "  an unchanged restart, run --once",
                f"{timed(rig.command, 'run', '--once')[0]:.1f} s",
            )
            with rig.running():
                show("  query p95, with vectors", *p95(rig.agent.paths.state, questions))
        with bench.models(), rig.running() as resident:
            show("  query p95, reranked", *p95(rig.agent.paths.state, questions))
            process = psutil.Process(resident.pid)
            child, own = (one.memory_info().rss / 1e6 for one in (*process.children(), process))
            show("  memory of the search child", f"{child:.0f} MB", f"resident {own:.0f} MB")
        if bench.release and count == NOTES:
            released_queries(bench, rig, questions)
