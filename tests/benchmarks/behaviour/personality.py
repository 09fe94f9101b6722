"""Simulated months: what silence costs, what the gate lets through, and what each trait changes."""

import json
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

from tokenizers import Tokenizer

from tests.benchmarks.bench import MODELS, show
from tests.support import isolation
from tests.support.rig import Rig
from vaultagent.app.simulation import run as simulation
from vaultagent.app.simulation import script, scripted_model
from vaultagent.vault.markup import properties

# The actions that a high value should make more frequent, and those it should make rarer.
PREDICTED = {
    "openness": (("study", "research"), ()),
    "conscientiousness": (("upkeep",), ()),
    "extraversion": (("write",), ("journal",)),
    "agreeableness": (("seed",), ("intention",)),
    "stability": (("research",), ("journal",)),
}


def simulate(rig, *options):
    done = rig.command("simulate", "--json", *options, seconds=3000)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert not found["failed_beats"]
    return found


def silence(rig):
    found = simulate(rig, "--owner", "absent")
    note = f"messages {found['unprompted_messages']}, beats {found['beats']}"
    show("30 empty days: model calls", found["model_calls"], note)
    found = simulate(rig, "--owner", "returning", "--days", 90)
    note = f"dormant in {found['dormant_beats']} beats; at the end {found['dormant_at_end']}"
    show("90 days alone, then one message: model calls", found["model_calls"], note)
    show("  connection before it, and after", "{before} to {after}".format(**found["recovery"]))
    found = simulate(rig, "--owner", "absent", "--initiative", "social")
    show(
        "30 empty days when social: model calls",
        found["model_calls"],
        f"messages {found['unprompted_messages']}",
    )


def alerts(bench):
    for language in ("en", "es"):
        with patch.dict(os.environ, VAULTAGENT_LANGUAGE=language):
            found = simulate(bench.rig())
        gate = found["gate"]
        show(f"30 busy days, {language}: model calls", found["model_calls"], found["alerts"])
        drafted = sum(
            n for verdict, n in gate.items() if verdict not in ("quiet", "cooldown", "cap")
        )
        show("  drafts, which is what no gate would send", drafted, gate)


def traits(rig):
    for trait, (more, fewer) in PREDICTED.items():
        middling = [f"--trait={name}=0.5" for name in PREDICTED]
        low, high = (
            simulate(rig, "--initiative", "social", *middling, f"--trait={trait}={value}")[
                "actions"
            ]
            for value in (0.1, 0.9)
        )
        for action in (*more, *fewer):
            one, other = low.get(action, 0), high.get(action, 0)
            right = other > one if action in more else other < one
            show(
                f"{trait} 0.1 and 0.9: {action}",
                f"{one} and {other}",
                "as predicted" if right else "NOT as predicted",
            )
        print(f"      {low}\n      {high}")


def prompt_sizes(bench):
    """With every note that a beat reads far over its limit. Whisper's tokenizer stands in."""
    tokenizer = Tokenizer.from_file(
        str(isolation.download_whisper("tiny", MODELS) / "tokenizer.json")
    )
    for language in ("en", "es"):
        with patch.dict(os.environ, VAULTAGENT_LANGUAGE=language):
            rig, sizes = Rig(Path(tempfile.mkdtemp(dir=bench.scratch))), []
            planned = script.script_for("busy", 10, language, "Inbox")
            filler = " ".join(planned.words["topics"].values()) * 5
            for path in ("Agent/Heartbeat.md", *rig.agent.vault.walk("Agent/Knowledge").files):
                rig.write(path, filler)
            planned.words["model"] |= {"thought": filler}
            planned.events = [
                script.Event(one.after, one.kind, properties.with_body(one.text, filler), one.path)
                if one.kind == "watched" or "Seeds" in one.path
                else one
                for one in planned.events
            ]
            model = scripted_model.ScriptedModel(planned)

            def measured(request, complete=model.complete, sizes=sizes):
                if "memory" in str(request.schema) or "option" in str(request.schema):
                    text = request.system + request.steps[0].text + json.dumps(request.schema)
                    sizes.append(len(tokenizer.encode(text).ids))
                return complete(request)

            model.complete = measured
            scratch = Path(tempfile.mkdtemp(dir=bench.scratch))
            simulation.live(rig.agent, scratch, planned, 10, model, {}, lambda _: None)
        show(f"largest of {len(sizes)} prompts of a beat, {language}", f"{max(sizes)} tokens")


def run(bench):
    prompt_sizes(bench)
    traits(bench.rig())
    alerts(bench)
    silence(bench.rig())
