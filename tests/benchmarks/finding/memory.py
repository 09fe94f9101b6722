"""Recall beside plain search, and a simulated year of episodes and sleeps."""

import json
import random
import re
import tempfile
from pathlib import Path
from statistics import mean, median

from tests.benchmarks.bench import show, timed
from tests.benchmarks.finding import recall
from tests.support.rig import Rig
from vaultagent.brain.model import Models, Reply
from vaultagent.mind.body.diet import Diet
from vaultagent.mind.memory import episodes
from vaultagent.mind.sleep.sleep import Sleep
from vaultagent.mind.talk import context, evidence
from vaultagent.mind.talk.briefing import Briefing
from vaultagent.mind.tools.character import NOTE_CHARACTERS
from vaultagent.mind.turn.turn import Turn
from vaultagent.psyche.appraisal import of_message
from vaultagent.search.filters import Filters
from vaultagent.vault.layout import EPISODES

A_DAY = 50
DAYS = (30, 365)
ROUNDS, A_ROUND = 5, 60  # questions, none of which is in two rounds
PAUSE = 5  # seconds, after which a search first looks for changed notes


def fresh_rig(bench):
    return Rig(Path(tempfile.mkdtemp(dir=bench.scratch)))


def tagged(rig, line, inner):
    """As the agent would have felt about it. Returns the line and the state after it."""
    inner_state = rig.agent.kit.inner_state
    inner = inner.after(600, [], inner_state.baseline_mood(inner_state.now().traits))
    inner = inner.feeling(of_message(line, inner_state.need_notes.lexicon()), 0.7)
    salience = 0.3 + 0.3 * min(1, max(inner.emotions.values(), default=0))
    return line + episodes.EpisodeTag(inner.feeling_now, salience, "0000").written("en"), inner


def locomo(bench):
    """Each turn is an episode with a tag, and "today" is the day after the last session."""
    scores = {"plain search": [], "recall, at the default weights": []}
    for case in recall.locomo(bench):
        rig, filters = fresh_rig(bench), Filters((EPISODES,))
        kit, inner = rig.agent.kit, rig.agent.kit.inner_state.now().inner
        for path, text in case.notes.items():
            lines = text.split("\n")
            for at in range(4, len(lines) - 1, 2):
                lines[at], inner = tagged(rig, lines[at], inner)
            rig.write(f"{EPISODES}/{path}", "\n".join(lines))
        last = max(re.search(r"date: (.+)", text)[1] for text in case.notes.values())
        rig.clock.set(kit.owner_time.read(f"{last}T23:59"))
        kit.index.sweep(lambda _: None)
        kit.index.fill(lambda _: None)
        for label, find in zip(scores, (kit.index.find, kit.recall.find), strict=True):
            answers = [
                [
                    (hit.path.rpartition("/")[2], hit.line_start)
                    for hit in find(question, filters, 10)
                ]
                for question, _ in case.questions
            ]
            scores[label] += recall.recall(case, answers)
        rig.restart()
    for label, values in scores.items():
        show(f"LoCoMo recall@5, {label}", f"{mean(values):.3f}", f"{len(values)} questions")


class Dreamer:
    """Draws all the lessons and facts that it may, every night, and never replaces one."""

    name = "scripted"

    def complete(self, request):
        lines = re.findall(r"^\[\d+\] [\d-]{10} (.*)", request.steps[0].text, re.MULTILINE)
        lessons = [{"text": line, "episodes": [at]} for at, line in enumerate(lines[:3], 1)]
        facts = [
            {"note": 1 + at % 4, "text": one, "episodes": [1]} for at, one in enumerate(lines[:8])
        ]
        return Reply(json.dumps({"lessons": lessons, "facts": facts, "journal": lines[0]}))


def lived(bench, days, turns, questions):
    """A tenth of the episodes are the owner's to keep, and ten recalls a day renew others."""
    chance, rig = random.Random(8), fresh_rig(bench)
    kit, catalog = rig.agent.kit, rig.agent.catalog
    night = Sleep(kit, Models(Dreamer(), Dreamer()), catalog, Diet(kit.vault, kit.notes, catalog))
    for day in range(1, days + 1):
        lines = []
        for number in range(A_DAY):
            own = number % 10 == 0
            text = re.sub(
                r"[^\w ,.!?']", "", f"{chance.choice(turns)[:150]} {chance.choice(turns)[:80]}"
            )
            words = f"{text} *(from {'the owner' if own else 'a conversation'})*"
            salience = 0.7 if own else 0.3 + 0.3 * chance.random() ** 3
            tag = episodes.EpisodeTag(episodes.Pad(), salience, episodes.checksum(words)).written(
                "en"
            )
            lines.append(f"- 12:00 {words}{tag} ^e-{day:05}{number:05}")
        rig.write(f"{EPISODES}/{rig.clock.now().date()}.md", "\n\n".join(lines) + "\n")
        for question in chance.sample(questions, 2):
            first_prompt(kit, question)
        night.sleep()
        rig.clock.advance(86_400)
    kit.index.catch_up(lambda _: None, -1)
    return rig


def first_prompt(kit, question):
    turn = Turn(kit, "x")
    briefing = Briefing(turn, question, evidence.for_message(turn, question, []), wants_facts=True)
    return context.steps(turn, [], question, briefing.text)


def recalled(rig, question, pause):
    """The seconds that it took, and the size of the prompt."""
    kit = rig.agent.kit
    rig.clock.advance(pause)
    seconds, steps = timed(first_prompt, kit, question)
    return seconds, len(kit.identity.prompt()) + len(steps[0].text)


def in_turns(rigs, asked, pause=0):
    """Medians for each vault. They take turns, so that a busy machine slows both alike."""
    runs = [[] for _ in rigs]
    for at in range(0, len(asked), A_ROUND):
        for rig, own in zip(rigs, runs, strict=True):
            own += [recalled(rig, question, pause) for question in asked[at : at + A_ROUND]]
    return [tuple(map(median, zip(*own, strict=True))) for own in runs]


def year(bench):
    cases = list(recall.locomo(bench))
    turns = [text.partition(": ")[2] for case in cases for text in case.units.values()]
    questions = [question for case in cases for question, _ in case.questions]
    rigs = [lived(bench, days, turns, questions) for days in DAYS]
    asked = random.Random(0).sample(questions, ROUNDS * A_ROUND)
    results = in_turns(rigs, asked)
    for days, rig, (seconds, size) in zip(DAYS, rigs, results, strict=True):
        live = sum(note.text.count(" ^e-") for note in rig.notes(EPISODES))
        note = f"prompt {size:.0f} characters; {live} of {days * A_DAY} episodes in recall"
        show(f"recall after {days} days", f"{1000 * seconds:.1f} ms", note)
    show("  a year against a month", f"{results[1][0] / results[0][0]:.2f}x")
    (month, _), (whole, _) = in_turns(rigs, asked, pause=PAUSE)
    note = f"{1000 * whole:.1f} against {1000 * month:.1f} ms"
    show("  with a look for changed notes before each", f"{whole / month:.2f}x", note)
    largest = max(len(note.body) for note in rigs[1].notes("Agent/Knowledge"))
    show("  largest knowledge note", largest, f"characters; the cap is {NOTE_CHARACTERS}")


def run(bench):
    with bench.models(reranker_model="none"):
        locomo(bench)
    year(bench)
