"""Recall@5 on LoCoMo and XQuAD, through `search -`, beside keywords alone and vectors alone."""

import json
import re
import sqlite3
from dataclasses import dataclass
from datetime import datetime
from statistics import mean

import numpy as np

from tests.benchmarks.bench import MODELS, searched, show
from tests.support import isolation
from vaultagent.core.settings import Config
from vaultagent.engines.embeddings.encoders import Embedder

K = 5


@dataclass
class Case:
    """A unit, which is a turn or a paragraph, is named by its file and line."""

    notes: dict[str, str]
    units: dict[tuple[str, int], str]
    questions: list[tuple[str, set[tuple[str, int]]]]


def locomo(bench):
    for sample in json.loads((bench.data / "locomo/locomo.json").read_text()):
        talk, case, places = sample["conversation"], Case({}, {}, []), {}
        for name in filter(re.compile(r"session_\d+").fullmatch, talk):
            day = datetime.strptime(talk[f"{name}_date_time"].partition(" on ")[2], "%d %B, %Y")
            lines = ["---", f"date: {day.date()}", "---"]
            for turn in talk[name]:
                said = f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}"
                lines += ["", " ".join(said.split())]
                places[turn["dia_id"]] = (f"{name}.md", len(lines))
                case.units[places[turn["dia_id"]]] = lines[-1]
            case.notes[f"{name}.md"] = "\n".join(lines) + "\n"
        for asked in sample["qa"]:
            evidence = {places[one] for one in asked["evidence"] if one in places}
            if evidence and asked["category"] <= 4:
                case.questions.append((asked["question"], evidence))
        yield case


def paragraphs(bench, language):
    """Each with the number of its article."""
    articles = json.loads((bench.data / f"xquad/xquad.{language}.json").read_text())["data"]
    return [(at, one) for at, article in enumerate(articles) for one in article["paragraphs"]]


def xquad(bench, language):
    texts = [" ".join(one["context"].split()) for _, one in paragraphs(bench, language)]
    notes = {f"{number}.md": text for number, text in enumerate(texts)}
    questions = [
        (asked["question"], {(f"{number}.md", 1)})
        for number, (_, one) in enumerate(paragraphs(bench, "es"))
        for asked in one["qas"]
    ]
    yield Case(notes, {(path, 1): text for path, text in notes.items()}, questions)


def recall(case, answers):
    pairs = zip(case.questions, answers, strict=True)
    return [len(set(list(dict.fromkeys(got))[:K]) & want) / len(want) for (_, want), got in pairs]


def by_agent(rig, case):
    for hits in searched(rig, [question for question, _ in case.questions], 2 * K):
        spans = ((hit["path"], range(hit["line_start"], hit["line_end"] + 1)) for hit in hits)
        yield [(path, at) for path, span in spans for at in span if (path, at) in case.units]


def by_fts5(case):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5(x, tokenize = 'porter unicode61')")
    database.executemany("INSERT INTO t VALUES (?)", [(text,) for text in case.units.values()])
    units = list(case.units)
    for question, _ in case.questions:
        words = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        found = database.execute("SELECT rowid FROM t WHERE t MATCH ? ORDER BY rank", (words,))
        yield [units[number - 1] for (number,) in found.fetchmany(K)]


def by_vectors(model, case):
    vectors, units = model.passages(list(case.units.values())), list(case.units)
    for question, _ in case.questions:
        yield [units[at] for at in np.argsort(-(vectors @ model.query(question)))[:K]]


def run(bench):
    embedder = Embedder(isolation.download_encoder(Config().embedding_model, MODELS))
    settings = {
        "default settings": {},
        "  with no reranker": {"reranker_model": "none"},
        "  with no model": {"reranker_model": "none", "embedding_model": "none"},
    }
    for title, cases in (
        ("LoCoMo", locomo(bench)),
        ("XQuAD, Spanish over Spanish", xquad(bench, "es")),
        ("XQuAD, Spanish over English", xquad(bench, "en")),
    ):
        scores = {}
        for case in cases:
            rig, case.questions = bench.rig(), case.questions[:: bench.stride]
            for path, text in case.notes.items():
                (rig.root / path).write_text(text)
            answers = {}
            for label, names in settings.items():
                with bench.models(**names):
                    assert not rig.command("run", "--once").returncode
                    answers[label] = list(by_agent(rig, case))
            if bench.release:
                with bench.released():
                    assert not rig.command("reindex").returncode
                    answers["released"] = list(by_agent(rig, case))
            answers["FTS5 alone"] = by_fts5(case)
            answers["vectors alone"] = by_vectors(embedder, case)
            for label, found in answers.items():
                scores.setdefault(label, []).extend(recall(case, found))
        print(f"  {title}, {len(scores['FTS5 alone'])} questions")
        for label, values in scores.items():
            show(f"  {label}", f"{mean(values):.3f}")
