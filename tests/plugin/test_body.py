import json
from importlib import resources
from xml.etree import ElementTree

import pytest
import yaml

from tests.beat.test_state import edit
from tests.support.rig import snapshot
from tests.support.servers.anthropic_api import message, using
from tests.support.servers.site import article
from vaultagent.core import anatomy
from vaultagent.core.wording import LANGUAGES
from vaultagent.insight import portrait
from vaultagent.psyche.affect import MOODS
from vaultagent.vault import shipped

BODY, PORTRAIT, DIET = "Agent/Body.md", "Agent/Portrait.svg", "Agent/Diet.md"
DAY = 86_400


def feed(rig, topic, count, folder="Library", **more):
    for at in range(count):
        extra = "".join(f"{key}: {value}\n" for key, value in more.items())
        head = f"agent_kind: article\nsource: https://a.test/{topic}{at}\ncreated: 2026-01-01"
        rig.write(f"{folder}/{topic} {at}.md", f"---\n{head}\n{extra}tags: [{topic}]\n---\nText.\n")
    rig.agent.catalog.refresh()


def sleep(rig):
    return rig.resident.answer({"ask": "sleep"})["text"]


def test_the_plugin_has_the_agents_moods_and_the_shipped_body_is_the_default(rig):
    shared = json.loads((resources.files("vaultagent.core") / "anatomy.json").read_bytes())
    assert shared["moods"] == {word: list(mood) for word, mood in MOODS.items()}
    rig.once()
    body, default = anatomy.body_of(rig.note(BODY).get), anatomy.body_of(lambda _: "")
    assert vars(body) == vars(default) | {"wrong": ()}


def test_each_mood_and_shape_has_a_picture_of_its_own():
    bodies = [anatomy.body_of(lambda key, s=s: s * (key == "body_shape")) for s in anatomy.SHAPES]
    pictures = {portrait.draw(body, mood) for body in bodies for mood in MOODS.values()}
    assert len(pictures) == len(bodies) * len(MOODS)
    assert all(ElementTree.fromstring(one).tag.endswith("svg") for one in pictures)


def test_the_portrait_follows_the_body_and_the_mood_and_an_owners_picture_stays(rig):
    rig.once()
    seen = [rig.note(PORTRAIT).text]
    for path, change in ((BODY, {"body_eyes": 3}), ("Agent/State.md", {"mood": "irritable"})):
        edit(rig, path, **change)
        rig.once()
        assert rig.note(PORTRAIT).text not in seen
        seen.append(rig.note(PORTRAIT).text)
    before = snapshot(rig.root)
    rig.restart()
    rig.once()
    assert snapshot(rig.root) == before
    rig.replace(PORTRAIT, "<polygon", "<!-- mine --><polygon")
    edit(rig, BODY, body_eyes=1)
    rig.once()
    assert "<!-- mine -->" in rig.note(PORTRAIT).text


def test_wrong_values_are_named_on_home_and_it_is_still_drawn(rig):
    edit(rig, BODY, body_radius="huge", body_eyes=9, body_core="red", body_blink_seconds="nan")
    rig.once()
    assert "radius (50 … 130)" in rig.home and "eyes (1 … 3)" in rig.home and "core" in rig.home
    assert "nan" not in rig.note(PORTRAIT).text
    assert rig.note(PORTRAIT).text.count("<clipPath") == 3


def test_it_changes_its_body_on_request_within_bounds(rig, api):
    calls = [("eye_size", "less"), ("radius", 500), ("core", "88BBEE"), ("shape", "cube")]
    api.script = [
        using(*(("change_body", {"part": p, "value": v}) for p, v in calls)),
        message("Ok."),
    ]
    assert "Changed" in rig.say("Can you make your eyes smaller?")
    body = rig.note(BODY).properties
    assert (body["body_eye_size"], body["body_core"]) == (15, "#88bbee")
    assert (body["body_radius"], body["body_shape"]) == (100, "blob")
    assert "50 … 130" in str(api.results) and "pebble" in str(api.results)


@pytest.mark.slow
def test_the_diet_counts_each_source_once_and_no_private_one(rig, site):
    rig.setting(private_folders=["Library/Health"])
    feed(rig, "bees", 3)
    feed(rig, "cancer", 4, "Library/Health")
    feed(rig, "debts", 4, agent_private=True)
    rig.capture(site.serve("/soil", article()))
    rows = [row.split("|")[1:3] for row in rig.note(DIET).body.splitlines() if "█" in row]
    assert [(topic.strip(), int(count)) for topic, count in rows] == [("bees", 3), ("soil", 1)]
    rig.replace(DIET, "| bees", "My remark.\n| bees")
    feed(rig, "ants", 1)
    rig.once()
    assert "My remark." in rig.note(DIET).body and "| ants" in rig.note(DIET).body


@pytest.mark.slow
def test_sleep_drifts_toward_the_diet_within_bounds_and_says_why_once(rig):
    edit(rig, BODY, body_core="#112233")
    drifts = []
    for count in range(3, 43):
        feed(rig, "bees", count)
        assert "new sources" in sleep(rig)
        drifts.append(rig.note(BODY).properties["body_drift"])
    body = rig.note(BODY)
    assert drifts == sorted(set(drifts)) and drifts[0] < 0.04 and 0.35 < drifts[-1] <= 0.4
    assert body.get("body_core") == "#112233" and not anatomy.body_of(body.get).wrong
    assert body.body.count("**bees**") == 1 and body.get("body_drift_color") in body.body
    assert "new sources" not in sleep(rig) and rig.note(BODY) == body
    feed(rig, "ships", 50)
    sleep(rig)
    old, new = (anatomy.rgb(one.get("body_drift_color")) for one in (body, rig.note(BODY)))
    assert 0 < max(abs(a - b) for a, b in zip(old, new, strict=True)) < 45
    assert "**ships**" in rig.note(BODY).body


@pytest.mark.slow
def test_a_stage_needs_both_age_and_food_and_one_set_back_stays(rig):
    feed(rig, "bees", 12)
    sleep(rig)
    assert rig.note(BODY).get("body_stage") == "newborn"
    rig.clock.advance(70 * DAY)
    feed(rig, "bees", 13)
    sleep(rig)
    assert rig.note(BODY).get("body_stage") == "young" and "I am young" in rig.note(BODY).body
    edit(rig, BODY, body_stage="newborn")
    feed(rig, "bees", 14)
    sleep(rig)
    assert rig.note(BODY).get("body_stage") == "newborn"


def test_links_alone_bring_a_sleep_that_calls_no_model(rig, api):
    rig.setting(quiet_hours="none", daily_model_calls=0)
    feed(rig, "bees", 3)
    rig.agent.sleep.sleep_if_due()
    assert rig.note(BODY).get("body_drift_topic") == "bees" and not api.calls


@pytest.mark.parametrize("language", LANGUAGES)
def test_home_embeds_only_views_that_exist_and_their_columns_have_names(language):
    notes = dict(shipped.notes(language))
    views = {path: yaml.safe_load(text) for path, text in notes.items() if path.endswith(".base")}
    assert len(views) == 6 and all(f"[[{path}" in notes["Agent/Home.md"] for path in views)
    for view in views["Agent/Views/State.base"]["views"]:
        assert f"![[Agent/Views/State.base#{view['name']}]]" in notes["Agent/Home.md"]
    for base in views.values():
        columns = {column for view in base["views"] for column in view["order"]}
        assert columns - {"file.name"} == base["properties"].keys()
