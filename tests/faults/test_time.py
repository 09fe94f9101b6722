from datetime import timedelta

import pytest

DAY = 86_400
DAILY = "Agent/Agenda/Water.md"


def rung(rig):
    return [note.body for note in rig.notes("Agent/Outbox") if "Water" in note.body]


def pulse_age(rig):
    pulse = rig.agent.owner_time.read(rig.note("Agent/State.md").get("agent_pulse"))
    return abs(rig.clock.moment() - pulse)


@pytest.fixture
def daily(rig):
    first = rig.clock.now() + timedelta(hours=3)
    rig.write(DAILY, f"---\nwhen: {first:%Y-%m-%d %H:%M}\nrepeat: daily\n---\nWater the beds\n")
    rig.once()
    rig.step()


@pytest.mark.slow
def test_a_week_asleep_gives_one_beat_and_one_late_reminder(rig, daily, site, api, status):
    rig.capture(site.serve("/a", status=503))
    site.serve("/a")
    rig.clock.jump(7 * DAY)
    rig.step()
    assert "7 d ahead" in str(rig.told) and "7 d ahead" in status()
    assert rig.only_note and len(rung(rig)) == 1 and pulse_age(rig) < timedelta(minutes=1)
    assert rig.note(f"Agent/Log/{rig.clock.now().date()}.md").text.count("%%") == 2  # one beat
    rig.step(after=DAY)
    assert len(rung(rig)) == 2 and "ahead" not in status()


@pytest.mark.parametrize("days", [400, -400])
@pytest.mark.slow
def test_a_clock_that_is_wrong_for_a_while_strands_nothing(rig, daily, site, status, days):
    rig.clock.jump(days * DAY)
    rig.write("Inbox/A.md", site.serve("/a"))
    rig.settle()
    assert rig.only_note and pulse_age(rig) < timedelta(minutes=1)
    assert ("400 d ahead" if days > 0 else "back by 400 d") in status()
    before = len(rung(rig))
    rig.clock.jump(-days * DAY)
    rig.step()
    assert sum("400 d" in line for line in rig.told) == 2
    assert pulse_age(rig) < timedelta(minutes=1) and len(rung(rig)) == before
    rig.step(after=4 * 3600)
    rig.step(after=DAY)
    assert (before, len(rung(rig))) == (days > 0, 2)


@pytest.mark.slow
def test_a_clock_put_back_an_hour_rings_nothing_twice(rig, daily):
    rig.step(after=3 * 3600)
    rig.clock.jump(-3600)
    rig.step()
    rig.step(after=7200)
    assert len(rung(rig)) == 1
