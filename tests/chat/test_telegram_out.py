import io
import threading

import pytest
from PIL import Image

from tests.support import files
from tests.support.rig import until
from tests.support.servers.anthropic_api import message, using
from tests.support.servers.bot_api import DROP_AFTER, DROP_BEFORE, error, slow_down
from tests.support.servers.site import Reply, article
from vaultagent.mind.chat import activity


@pytest.mark.parametrize(
    "reply", ["🌱" * 5000, "my_note (v1.2) - 3*4 < 20!"], ids=["long", "marks"]
)
def test_a_reply_is_delivered_intact(rig, bot, api, reply):
    api.script = [message(reply)]
    bot.say("Why?")
    rig.once()
    assert "".join(bot.texts) == reply and not rig.notes("Agent/Outbox")


@pytest.mark.slow
def test_retry_after_is_waited_out_across_a_restart_and_no_part_goes_twice(rig, bot):
    bot.faults["sendMessage"] = [None, slow_down(200)]
    rig.agent.outbox.tell("Long", "a" * 5000, "one")
    rig.agent.outbox.tell("Next", "next", "two")
    rig.once()
    rig.restart()
    rig.step(after=199)
    assert bot.texts == ["a" * 4000]
    rig.step(after=3)
    assert bot.texts == ["a" * 4000, "a" * 1000, "next"]


@pytest.mark.parametrize("fault", [Reply("Bad Gateway", status=502), error(403, "bot was blocked")])
def test_the_outbox_outlasts_an_outage_and_says_how_old_a_message_is(rig, bot, fault):
    bot.faults["sendMessage"] = [fault]
    rig.agent.outbox.tell("News", "The news.", "one")
    rig.once()
    assert not bot.texts and "Needs you" in rig.home and "The news." in rig.home
    rig.step(after=7200)
    (text,) = bot.texts
    assert text.startswith("Written on") and text.endswith("The news.")
    assert "Needs you" not in rig.home


def test_with_no_connection_nothing_is_in_doubt(rig, bot, monkeypatch):
    rig.agent.outbox.tell("News", "The news.", "one")
    rig.restart()
    with monkeypatch.context() as patched:
        patched.setenv("VAULTAGENT_TELEGRAM_API_URL", "http://127.0.0.1:1")
        rig.once()
        rig.restart()
    rig.once()
    assert bot.texts == ["The news."]


@pytest.mark.parametrize("drop", [DROP_BEFORE, DROP_AFTER])
def test_a_send_of_unknown_outcome_is_repeated_only_when_the_owner_says(rig, bot, drop):
    bot.faults["sendMessage"] = [drop]
    rig.agent.outbox.tell("News", "The news.", "one")
    rig.once()
    rig.step(after=600)
    came = bot.texts.count("The news.")
    assert came == (drop == DROP_AFTER) and "Tick retry" in rig.home
    bot.press(bot.last, "Try again")
    rig.once()
    assert bot.texts.count("The news.") == came + 1 and not rig.notes("Agent/Outbox")


def test_an_outage_that_swallows_requests_puts_one_message_in_doubt(rig, bot):
    bot.faults = {"sendMessage": [DROP_BEFORE], "getMe": [DROP_BEFORE]}
    for word in ("one", "two", "three"):
        rig.agent.outbox.tell(word, word, word)
    rig.once()
    assert not bot.texts
    rig.step(after=10)
    assert bot.texts[:2] == ["two", "three"] and "cut off" in bot.texts[2]


def test_a_gateway_timeout_is_an_unknown_outcome(rig, bot):
    bot.faults["sendMessage"] = [Reply("<html>", status=504)]
    rig.agent.outbox.tell("News", "The news.", "one")
    rig.once()
    rig.step(after=600)
    assert len(bot.texts) == 1 and "cut off" in bot.texts[0]


@pytest.mark.slow
def test_one_message_that_never_goes_holds_up_no_other(rig, bot):
    fault = Reply("Oops", status=500)
    bot.faults["sendMessage"] = [fault, fault, fault, None, fault]
    for word in ("poison", "fine"):
        rig.agent.outbox.tell(word, word, word)
    for _ in range(6):
        rig.step(after=200)
    assert bot.texts == ["fine"] and rig.notes("Agent/Outbox")[0].get("agent_status") == "failed"


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [("1h30", 90), ("45m", 45), ("3", 180), ("for two hours", 120), ("una hora", 60)],
)
def test_quiet_takes_a_length_as_people_type_it(rig, bot, typed, minutes):
    bot.say(f"/quiet {typed}")
    rig.once()
    left = rig.agent.kit.unprompted.quiet_until() - rig.clock.moment()
    assert round(left.total_seconds() / 60) == minutes


def test_styles_that_are_refused_give_way_to_plain_text(rig, bot):
    bot.faults["sendMessage"] = [error(400, "Bad Request: wrong HTTP URL")]
    rig.write("Agent/Outbox/Mine.md", "**Hello** from the desk")
    rig.once()
    assert bot.texts == ["Hello from the desk"] and "entities" not in bot.last
    assert "from the desk" in rig.text_in("Agent/Conversations")


def test_the_reply_to_an_inbox_note_stays_in_the_vault(rig, bot, api):
    rig.capture("Why is the sky blue?")
    assert not bot.texts and "A plain reply." in rig.home


def test_nothing_of_a_private_library_reaches_the_chat(rig, bot, site):
    rig.setting(private_folders=["Library"])
    bot.say(site.serve("/a"))
    rig.once()
    bot.say("/search earthworms")
    rig.once()
    assert rig.only_note and bot.texts == ["Saved.", "Nothing was found."]


@pytest.mark.slow
def test_a_failed_link_is_told_and_its_buttons_retry_and_make_a_canvas(rig, bot, site):
    bot.say(f"{site.base}/late")
    rig.once()
    assert "HTTP 404" in bot.last["text"]
    site.serve("/late")
    bot.press(bot.last, "Try again")
    rig.once()
    summary = bot.last
    bot.press(summary, "Make a canvas")
    bot.press(summary, "Make a canvas")
    rig.once()
    rig.restart()
    assert (rig.root / "Library/Soil primer.canvas").is_file()
    assert bot.texts[1:] == [summary["text"], "Made Library/Soil primer.canvas"]
    assert list(bot.buttons(summary)) == ["Make a story"]
    assert len(bot.called("answerCallbackQuery")) == 3


def test_long_work_has_one_progress_message_which_then_goes(rig, bot, site, monkeypatch):
    monkeypatch.setattr(activity, "LONG_SECONDS", 0.05)
    shown = threading.Event()
    bot.faults["sendMessage"] = [shown.set]
    bot.say(site.serve("/slow", lambda handler: shown.wait(30) and Reply(article())(handler)))
    rig.once()
    until(lambda: len(bot.texts) == 1)
    progress, summary = bot.called("sendMessage")
    assert progress["text"] == "⏳ Fetching…" and bot.texts == [summary["text"]]


def test_a_video_gets_its_summary_and_a_picture_of_its_frames(rig, bot, whisper):
    rig.setting(read_screen=False)
    bot.attach("video", files.DEMO_VIDEO.read_bytes(), "for the balcony")
    rig.once()
    assert rig.only_note.get("agent_kind") == "video" and "ompost" in bot.last["text"]
    (photo,) = bot.called("sendPhoto")
    assert max(Image.open(io.BytesIO(photo["photo"])).size) > 1000
    assert list(bot.buttons(bot.last)) == ["Make a story"]


@pytest.mark.slow
def test_a_reminder_can_be_put_off_and_done_leaves_its_repeat(rig, bot):
    rig.setting(quiet_hours="none")
    bot.say("remind me every day at 09:00 to water the mint")
    rig.once()
    (item,) = rig.notes("Agent/Agenda")
    rig.clock.set(rig.agent.kit.agenda.due(item))
    rig.step()
    assert bot.last["text"] == "Reminder: water the mint"
    bot.say("snooze", reply_to_message=bot.last, date=int(rig.clock.moment().timestamp()))
    rig.once()
    assert bot.texts.count("Reminder: water the mint") == 1
    rig.step(after=3600)
    bot.press(bot.last, "Done")
    rig.once()
    assert bot.texts.count("Reminder: water the mint") == 2
    rig.step(after=23 * 3600)
    assert bot.texts.count("Reminder: water the mint") == 3


@pytest.mark.parametrize("button", ["Approve", "Refuse", "Approve, after it has changed"])
@pytest.mark.slow
def test_a_proposal_is_shown_whole_and_only_that_call_is_approved(rig, bot, api, button):
    rig.write("Garden.md", "Beds.\n")
    api.script = [using(("edit_note", {"note": "Garden", "new": "Add mint."}))]
    bot.say("Can you add mint to my garden note?")
    rig.once()
    (shown,) = (one for one in bot.messages.values() if bot.buttons(one))
    assert (
        "At the end of Garden:\n\n+ Add mint." in shown["text"]
        and "Tick the box" not in shown["text"]
    )
    if "changed" in button:
        rig.replace(rig.notes("Agent/Proposals")[0].path, "Add mint.", "Add moss.")
    bot.press(shown, button.partition(",")[0])
    rig.once()
    assert ("Add" in rig.note("Garden.md").text) == (button == "Approve")
    assert bool(rig.notes("Agent/Proposals")) == (button != "Refuse")


@pytest.mark.slow
def test_the_commands_work_with_no_model_call(rig, bot, api):
    rig.write("Bees.md", "Bees winter in a tight cluster.")
    rig.setting(language="es")
    rig.once()
    for text in ("/seed hives in winter", "/remember", "the hive is blue", "/search@bot cluster"):
        bot.say(text)
    bot.say("/status")
    bot.say("/nonsense")
    rig.once()
    rig.restart()
    assert rig.note("Agent/Seeds/hives in winter.md").body == "hives in winter\n"
    assert "the hive is blue" in rig.text_in("Agent/Memory/Episodes") and not api.calls
    assert bot.texts[1] == "¿Qué debo recordar?" and "tight cluster" in bot.texts[3]
    assert "0 de 200" in bot.texts[4] and "/quiet" in bot.texts[5]
    menu = [one["command"] for one in bot.called("setMyCommands")[0]["commands"]]
    assert menu == ["status", "search", "task", "seed", "remember", "keep", "quiet", "help"]


@pytest.mark.slow
def test_a_task_from_the_chat_reports_back(rig, bot, site):
    bot.say(f"/task save this {site.serve('/soil')}")
    rig.once()
    assert rig.notes("Agent/Tasks")[0].get("agent_status") == "done"
    assert bot.texts[-1].endswith("Done: Soil primer")


@pytest.mark.slow
def test_quiet_holds_back_only_what_was_not_asked_for(rig, bot):
    bot.say("/quiet 2h")
    bot.say("remind me in 10 minutes to stir")
    rig.once()
    rig.agent.outbox.tell("News", "The news.", "one")
    rig.step(after=601)
    assert bot.texts[-1] == "Reminder: stir" and len(bot.texts) == 3
    bot.say("/quiet off")
    rig.once()
    assert "The news." in bot.texts
