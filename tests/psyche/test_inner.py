from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vaultagent.psyche import affect, choice
from vaultagent.psyche.affect import Pad
from vaultagent.psyche.appraisal import Appraisal
from vaultagent.psyche.inner import Inner
from vaultagent.psyche.needs import Need

NEEDS = [
    Need("company", 3, 7, 3, frozenset(["exchange"])),
    Need("rest", 12, 8, 3, frozenset(["idle"])),
]
HOME = Pad(0.1, -0.2, 0)
PRAISE = Appraisal(approval=1)
MIDDLING = dict.fromkeys(
    ["openness", "conscientiousness", "extraversion", "agreeableness", "stability"], 0.5
)

seconds = st.floats(0, 10 * 86_400)


def inner(company=5, rest=5, mood=HOME):
    return Inner({"company": company, "rest": rest}, mood)


@given(seconds, seconds, st.floats(0, 10), st.floats(-1, 1))
def test_advancing_by_a_then_b_is_advancing_by_their_sum(a, b, level, pleasure):
    start = inner(level, level, Pad(pleasure)).feeling(PRAISE, 0.5).earning(["exchange"], NEEDS)
    stepped, leapt = (
        start.after(a, NEEDS, HOME).after(b, NEEDS, HOME),
        start.after(a + b, NEEDS, HOME),
    )
    for part in ("levels", "mood", "emotions", "habits"):
        assert getattr(stepped, part) == pytest.approx(getattr(leapt, part), abs=1e-9)


def test_the_time_constants_are_15_minutes_and_36_hours():
    felt = inner(mood=HOME.plus(Pad(0.5))).feeling(PRAISE, 0.5)
    later = felt.after(900, NEEDS, HOME)
    assert later.emotions["gratitude"] / felt.emotions["gratitude"] == pytest.approx(0.3679, 1e-3)
    assert later.mood.pleasure > felt.mood.pleasure
    fading = inner(mood=HOME.plus(Pad(0.5))).after(36 * 3600, NEEDS, HOME)
    assert fading.mood.pleasure - HOME.pleasure == pytest.approx(0.5 * 0.3679, 1e-3)


def test_a_receipt_is_a_visible_step_repetition_earns_less_and_work_spends_rest():
    states = [inner(company=0)]
    for _ in range(4):
        states.append(states[-1].earning(["exchange"], NEEDS))
    steps = [b.levels["company"] - a.levels["company"] for a, b in pairwise(states)]
    assert steps == sorted(steps, reverse=True) and steps[0] >= 1 and steps[-1] > 0
    assert states[-1].levels["rest"] < 5 < states[-1].after(86_400, NEEDS, HOME).levels["rest"]
    assert NEEDS[0].fed(0, habit=50) == 1


def test_endless_praise_leaves_the_mood_in_range_and_able_to_return():
    state = inner()
    for _ in range(2000):
        state = state.feeling(PRAISE, 0).after(60, NEEDS, HOME)
    assert 0.5 < state.mood.pleasure < 1
    assert state.after(14 * 86_400, NEEDS, HOME).mood == pytest.approx(HOME, abs=1e-3)


@pytest.mark.parametrize(
    ("event", "emotion"),
    [
        (Appraisal(congruence=1, agency="self"), "pride"),
        (Appraisal(congruence=-1, agency="self", coping=0.9), "frustration"),
        (Appraisal(congruence=-1, agency="self", coping=0.1), "disappointment"),
        (Appraisal(congruence=-1, agency="owner"), "sorrow"),
        (Appraisal(approval=-1), "shame"),
        (Appraisal(novelty=1), "curiosity"),
    ],
)
def test_each_appraisal_has_its_emotion(event, emotion):
    assert list(affect.emotions_of(event)) == [emotion]


@given(st.lists(st.floats(0, 1), min_size=5, max_size=5), st.floats(-1, 1), st.floats(0, 10))
def test_nothing_outranks_what_the_owner_asked_for(values, feeling, level):
    traits, state = (
        dict(zip(MIDDLING, values, strict=True)),
        inner(level, level, Pad(*[feeling] * 3)),
    )
    scores = {action: choice.score(action, 99, state, NEEDS, traits) for action in choice.LEANINGS}
    assert set(sorted(scores, key=scores.get)[-2:]) == set(choice.ASKED_FOR)


def test_pressure_and_mood_move_a_score():
    def score(action, state):
        return choice.score(action, 0, state, NEEDS, MIDDLING)

    assert score("write", inner(company=0)) > score("write", inner(company=7))
    assert score("journal", inner(mood=Pad(-0.8))) > score("journal", inner(mood=Pad(0.8)))
