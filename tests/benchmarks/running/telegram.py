"""How quick, how safe and how small the agent is with Telegram, against the loopback Bot API."""

import json
import os
import random
import re
import subprocess
import time
from collections import Counter
from statistics import median
from unittest.mock import patch

import httpx2
import numpy as np
import psutil

from tests.benchmarks.bench import MODELS, show, timed
from tests.benchmarks.running.resident import idle_megabytes
from tests.support import files, isolation
from tests.support.rig import COMMAND, until
from tests.support.servers import bot_rules
from tests.support.servers.bot_api import (
    CHANNEL_POST,
    DROP_AFTER,
    DROP_BEFORE,
    TOKEN,
    BotApi,
    entity,
    slow_down,
)
from tests.support.servers.site import Site, article

MESSAGES = 500
ACKS = 30
_TYPES = {int: "Integer", str: "String", bool: "Boolean", bytes: "InputFile", list: "Array of"}


def check_rules(spec):
    """Each field is the specification's, with its type, and no required one is missing."""
    tables = [(spec["methods"][name], fields) for name, fields in bot_rules.FIELDS.items()]
    tables += [(spec["types"][name], fields) for name, fields in bot_rules.OBJECTS.values()]
    for published, fields in tables:
        types = {
            one["name"] + "*" * one["required"]: one["types"] for one in published.get("fields", ())
        }
        assert {name for name in types if name.endswith("*")} <= fields.keys(), published["name"]
        for name, kind in fields.items():
            fits = (
                one in spec["types"] if kind is dict else one.startswith(_TYPES[kind])
                for one in types[name]
            )
            assert any(fits), name
    listed = json.dumps(
        [spec["types"][n] for n in ("MessageEntity", "ReactionTypeEmoji")], ensure_ascii=False
    )
    assert all(f'\\"{one}\\"' in listed for one in (*bot_rules.STYLES, *bot_rules.REACTIONS))
    show(f"the stand-in's rules that match {spec['version']}", f"{len(tables)} of {len(tables)}")


def acknowledgements(bot, site, voice, label):
    senders = {
        "link": lambda n: bot.say(
            site.serve(f"/{label}{n}".replace(" ", ""), article(f"{label} {n}"))
        ),
        "text": lambda n: bot.say(f"idea: number {n}"),
        "photo": lambda n: bot.attach("photo", files.png()),
    }
    waits = []
    for number in range(ACKS):
        send = list(senders.values())[number % len(senders)]
        if voice and number % 10 == 9:
            send = lambda n: bot.attach("voice", voice)  # noqa: E731
        began = time.perf_counter()
        sent = send(number)["message_id"]
        waits.append(until(lambda sent=sent: bot.reacted.get(sent)) - began)
        time.sleep(0.4)
    show(
        f"update to reaction, {label}",
        f"{1000 * median(waits):.0f} ms",
        f"worst {1000 * max(waits):.0f} ms",
    )


def speed_and_size(bench, site, voice):
    with BotApi() as bot, patch.dict(os.environ, bot.settings), bench.models():
        rig = bench.rig()
        with httpx2.Client() as client:
            trips = [timed(client.post, f"{bot.base}/bot{TOKEN}/getMe")[0] for _ in range(ACKS)]
        show("one bare request to the stand-in", f"{1000 * median(trips):.0f} ms")
        with rig.running(unread=True) as started:
            process = psutil.Process(started.pid)
            time.sleep(5)
            show("memory, idle with Telegram, before work", *idle_megabytes(process))
            acknowledgements(bot, site, None, "otherwise idle")
            sound = np.tile(files.speech(30), 20)
            files.media(bench.scratch / "long.mp3", sound).rename(rig.root / "Inbox/long.mp3")

            def listening():
                items = json.loads(rig.command("status", "--json").stdout)["queue_items"]
                return any((one["progress"] or {}).get("stage") == "listening" for one in items)

            until(listening)
            acknowledgements(bot, site, voice, "Whisper busy")
            assert listening()
            until(lambda: time.sleep(1) or not (rig.queue or rig.notes("Agent/Arrivals")), 900)
            show(f"memory, idle with Telegram, after {2 * ACKS} messages", *idle_megabytes(process))
        assert not bot.refused


def send_one(bot, site, voice, number):
    """Returns where its mark must be found exactly once."""
    mark, text = f"mark{number}x", "look at this"
    url = site.serve(f"/{number}", article(f"Page {number}"))
    if number % 100 == 50:
        bot.attach("voice", voice, mark)
        return "Agent/Conversations"
    match number % 10:
        case 0 | 1 | 2:
            bot.say(f"{url} {mark}")
        case 3:
            bot.say(f"{text} {mark}", entities=[entity(text, "this", "text_link", url=url)])
        case 4:
            bot.say(f"remember that {mark}" if number % 20 == 4 else f"/remember {mark}")
            return "Agent/Memory/Episodes"
        case 5:
            bot.say(f"Someone else says {mark}", forward_origin=CHANNEL_POST)
        case 6 | 7:
            bot.attach("photo", files.png(), mark, media_group_id=str(number // 10))
        case 8:
            bot.attach("document", files.pdf([[f"Worms eat {number} leaves."]]), mark, "a.pdf")
        case 9:
            bot.say(venue={"title": mark})
            return "Agent/Conversations"
    return "Library"


def chaos(bench, site, voice):
    chance, faults, kills, places = random.Random(6), Counter(), 0, []

    def fault_for(method):
        kinds = [slow_down(1), DROP_BEFORE, DROP_AFTER][: 2 if method == "download" else 3]
        if chance.random() < 0.05:
            faults[kind := chance.randrange(len(kinds))] += 1
            return kinds[kind]
        return None

    with BotApi() as bot, patch.dict(os.environ, bot.settings):
        rig = bench.rig()
        bot.fault_for = fault_for
        while len(places) < MESSAGES:
            line = [COMMAND, "run", "--vault", rig.root]
            with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
                end = time.monotonic() + chance.uniform(2, 7)
                while time.monotonic() < end and len(places) < MESSAGES:
                    places.append(send_one(bot, site, voice, len(places)))
                    time.sleep(chance.expovariate(4))
                process.kill()
            kills += 1

        def settled():
            time.sleep(2)
            unsent = [n for n in rig.notes("Agent/Outbox") if n.get("agent_status") != "unknown"]
            folders = ("Arrivals", "Messages", "Awaited", "Queue")
            return not (bot.pending or unsent or any(rig.notes(f"Agent/{n}") for n in folders))

        with rig.running(unread=True):
            until(settled, 900)
    marks = {
        place: Counter(re.findall(r"mark(\d+)x", " ".join(n.body for n in rig.notes(place))))
        for place in set(places)
    }
    counts = Counter(min(2, marks[place][str(number)]) for number, place in enumerate(places))
    recorded = sum(line.by_owner for line in rig.agent.conversations.recent())
    summaries = Counter(text for text in bot.texts if "📄" in text)
    show(f"{MESSAGES} messages: kills", kills, f"429s {faults[0]}, drops {faults[1] + faults[2]}")
    show("  captured exactly once", counts[1], f"lost {counts[0]}, twice {counts[2]}")
    show("  in the conversation", recorded)
    show(
        "  notes in the library",
        len(rig.library),
        f"expected {places.count('Library') - MESSAGES // 10}",
    )
    show(
        "  of those, told in the chat",
        len(summaries),
        f"twice {summaries.total() - len(summaries)}",
    )
    show("  messages left in doubt", len(rig.notes("Agent/Outbox")))
    assert not bot.refused


def run(bench):
    check_rules(json.loads((bench.data / "telegram/api.json").read_text()))
    voice = files.media(bench.scratch / "voice.ogg", files.speech(4)).read_bytes()
    with Site() as site:
        with patch.dict(os.environ, VAULTAGENT_WHISPER_MODEL=str(bench.whisper())):
            speed_and_size(bench, site, voice)
        tiny = isolation.download_whisper("tiny", MODELS)
        with patch.dict(os.environ, VAULTAGENT_WHISPER_MODEL=str(tiny)):
            chaos(bench, site, voice)
