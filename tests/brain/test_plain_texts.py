"""Jottings and texts with no punctuation get a summary with no model, in any script."""

import pytest

from vaultagent.brain.summary.extractive import ExtractiveSummaryWriter
from vaultagent.library.notes.main_text import material_of


def summary_of(content):
    return ExtractiveSummaryWriter().summarize(material_of("", content), "en", lambda _: None).text


@pytest.mark.parametrize(
    "text",
    [
        "Buy milk and call the plumber about the leak",
        "comprar leche y llamar al fontanero mañana",
        "Meeting moved.",
        "It rained all day. They cancelled the match.",
        "the boiler is broken again. called the landlord.",
        "今天天气很好。",
        "오늘은 날씨가 좋습니다.",
        "วันนี้อากาศดีมาก เราไปเที่ยวสวนสาธารณะกัน",
    ],
)
def test_a_jotting_is_its_own_summary(text):
    assert summary_of(text) == text


@pytest.mark.parametrize(
    "line",
    [
        "so today we look at the roots of the tree and how deep they go in clay number {}",
        "hoy vamos a ver las raíces del árbol y hasta dónde llegan en la arcilla número {}.",
        "сегодня мы поговорим о том как печь хлеб дома без дрожжей часть {}",
        "今日は天気がいいので公園に行きました明日は雨が{}回降るそうです",
    ],
)
def test_a_long_text_with_no_sentences_is_summed_up_by_its_lines(line):
    lines = [line.format(number) for number in range(30)]
    assert summary_of("\n\n".join(lines)).startswith(lines[0])


@pytest.mark.parametrize(
    "sentence", ["आज मौसम बहुत अच्छा है।", "آج موسم بہت اچھا ہے۔", "ዛሬ አየሩ በጣም ጥሩ ነው።"]
)
def test_a_paragraph_is_cut_at_the_full_stops_of_its_script(sentence):
    assert summary_of(f"{sentence} " * 20) == sentence


@pytest.mark.parametrize(
    "content",
    [
        "\n\n".join(f"Cast Iron Skillet With Red Silicone Handle, {n} Inch" for n in range(30)),
        "[Our pans](https://shop.example/pans)\n\nAll rights reserved.",
    ],
    ids=["names", "links"],
)
def test_names_links_and_notices_make_no_summary(content):
    assert summary_of(content) == ""
