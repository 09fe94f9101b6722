"""What a summary with no model may quote from a note, and what a model is given."""

import pytest

from vaultagent.brain.summary.extractive import ExtractiveSummaryWriter
from vaultagent.library.notes.main_text import material_of
from vaultagent.library.notes.text_blocks import plain

BODY = (
    "Small ponds freeze from the edges towards the middle.\n\n"
    "Reeds keep the ice thin where the banks are sheltered.\n\n"
    "A skater needs ten centimetres of clear ice.\n\n"
    "Snow on a pond slows the growth of the ice beneath."
)
ABSTRACT = "We measured the ice on forty ponds. It was thinnest in the corners."
RESUMEN = "Medimos el hielo de cuarenta estanques. Era más fino en las esquinas."


def summarise(content, abstract=""):
    material = material_of("Pond ice", content, abstract)
    return ExtractiveSummaryWriter().summarize(material, "en", lambda _: None)


def for_a_model(content):
    return list(material_of("Pond ice", content).parts[0].paragraphs)


@pytest.mark.parametrize(
    "block",
    [
        "### Pond ice is thin in the corners.",
        "| Pond ice is thin in the corners. |\n| --- |\n| Pond ice is thick in the middle. |",
        "By Ana Ruiz, science correspondent.",
        "Por Ana Ruiz y Luis Gil.",
        "Published on 3 March 2024 by the pond desk.",
        "**ana** · 3 hours ago",
        "ana · hace 3 horas",
        "Figure 2: Pond ice is thinnest in the corners.",
        "Tabla 1. El hielo es más fino en las esquinas.",
        "![](https://a.example/p.jpg)\n*Skaters cross the frozen pond at dawn.*",
        "![Skaters cross the pond.](https://a.example/p.jpg)\n\nSkaters cross the pond.",
        "Skaters cross the frozen pond at dawn. (AP Photo/Ana Ruiz)",
        "[^1]: Pond ice was measured with a hand drill.",
        "\\[1\\] Ruiz, A. Pond ice is thin in the corners.",
        "Ruiz, A., & Gil, L. (2020). Pond ice is thin in the corners. Ice, 3(2), 11-19.",
        "~~Pond ice is safe in the corners.~~",
        "The skating on the pond is on ~~Friday~~.",
        "Subscribe to get more stories about pond ice.",
        "We use cookies to improve the site.",
        "We may earn a commission if you buy skates through the site.",
        "Utilizamos cookies propias y de terceros para mejorar el servicio.",
        "Suscríbete para leer más sobre el hielo.",
        "Todos los derechos reservados por el editor.",
        "We thank the wardens of the ponds for their help.",
        "### References\n\nPond ice was thin in 2004.\n\n#### Books\n\nIce grows at night.",
        "### 7. Agradecimientos\n\nLos guardas nos abrieron los estanques.",
        "**About the author**\n\n**Ana Ruiz**\n\nAna skates on every pond in the county.",
        "Acknowledgements. The wardens opened the ponds. Luis carried the drill.",
        "$$\nh = \\begin{cases} a\n- b \\end{cases}\n$$",
        "The thickness is $\\begin{pmatrix} a \\end{pmatrix}$ on every pond.",
    ],
)
def test_what_is_not_running_text_gives_no_summary(block):
    summary = summarise(block)
    assert (summary.text, summary.points) == ("", ())


@pytest.mark.parametrize(
    "sentence",
    [
        "Cookies keep for a week in a tin.",
        "Copyright lasts for seventy years after an author dies.",
        "By March the ice has gone from most ponds.",
        "Por Navidad el hielo cubre casi todos los estanques.",
        "Sources of heat under the ice include springs and rotting leaves.",
        "Abstract Expressionism began in New York after the war.",
        "A crate costs $5 in May and $6 in June.",
        "土壌は植物の成長にとって大切です。",
    ],
)
def test_a_sentence_that_only_resembles_those_is_kept(sentence):
    assert summarise(sentence).text == sentence


@pytest.mark.parametrize(
    "dateline",
    [
        "LONDON (Reuters) - ",
        "SANTA FE, N.M. (AP) — ",
        "Madrid, 3 may (EFE).- ",
        "(CNN) ",
        "LIMA.- ",
    ],
)
def test_a_dateline_is_taken_off_its_sentence(dateline):
    assert summarise(f"{dateline}Ponds froze across the country.").text == (
        "Ponds froze across the country."
    )


def test_a_model_gets_headings_and_posters_but_no_references_footnotes_or_struck_words():
    content = (
        "### Prices\n\n**ana** · 3 hours ago\n\nSkates cost ~~30~~ 24 pounds.[^1]\n\n"
        "### References\n\n- Ice and skates, a survey.\n\n[^1]: Ask at the gate."
    )
    assert for_a_model(content) == ["Prices", "ana · 3 hours ago", "Skates cost 24 pounds."]


def test_the_text_goes_on_after_a_section_that_is_left_out():
    after = "### Appendix\n\nThe drill was sharpened daily."
    kept = for_a_model(f"{BODY}\n\n### Acknowledgements\n\nLuis drove.\n\n{after}")
    assert kept[4:] == ["Appendix", "The drill was sharpened daily."]
    box = "**Related articles**\n\n- [Skates](https://a.example/s)"
    assert for_a_model(f"{box}\n\n{BODY}") == BODY.split("\n\n")


def test_sources_and_notes_are_side_matter_only_at_the_end():
    section = "### Sources\n\nSprings feed the pond from below."
    assert "Sources" in for_a_model(f"{BODY}\n\n{section}\n\n### Outflow\n\nA ditch drains it.")
    assert "Sources" not in for_a_model(f"{BODY}\n\n{section}")


def test_a_model_still_gets_text_that_resembles_side_matter():
    texts = [
        "References",
        "A reference is another name for an object.",
        "Haz clic en Guardar.",
        "Sign in with your work account.",
        "Sweden will become a member next year.",
        "Ponds",
        *BODY.split("\n\n") * 2,
    ]
    content = "\n\n".join(text if "." in text else f"### {text}" for text in texts)
    assert for_a_model(content) == texts


def test_list_items_are_quoted_only_where_paragraphs_are_few():
    item = "Pond ice needs frost, calm water and ponds without snow."
    assert summarise(f"- {item}").text == item
    summary = summarise(f"- {item}\n\n{BODY}\n\n{BODY}")
    assert item not in " ".join([summary.text, *summary.points])


def test_a_writer_is_the_author_only_at_the_end():
    writer = "Ana Ruiz is a freelance writer who lives in Leeds."
    assert writer not in for_a_model(f"{BODY}\n\n{writer}")
    assert writer in for_a_model(f"{writer}\n\n{BODY}")


@pytest.mark.parametrize(
    ("opening", "abstract"),
    [
        (f"Ana Ruiz, Luis Gil\n\n### Abstract\n\n{ABSTRACT}\n\n### 1 Introduction", ABSTRACT),
        (f"### Abstract\n\n{ABSTRACT}\n\nKeywords: ice, ponds.\n\n### Method", ABSTRACT),
        (f"### Abstract\n\n{ABSTRACT}", ABSTRACT),
        (f"> Abstract:{ABSTRACT}", ABSTRACT),
        (f"**Abstract** {ABSTRACT}", ABSTRACT),
        (f"**Abstract**\n\n{ABSTRACT}", ABSTRACT),
        (f"*Abstract*—{ABSTRACT}", ABSTRACT),
        (f"> [!abstract] Abstract\n> {ABSTRACT}", ABSTRACT),
        (f"> [!abstract]\n> {ABSTRACT}", ABSTRACT),
        (f"RESUMEN\n\n{RESUMEN}\n\nPalabras clave: hielo\n\nABSTRACT\n\n{ABSTRACT}", RESUMEN),
        (f"**Resumen:** {RESUMEN} Palabras clave: hielo, estanques.", RESUMEN),
        (
            "### Abstract\n\n#### Methods\n\nWe drilled.\n\n#### Results\n\nIt was thin.\n\n### A",
            "We drilled. It was thin.",
        ),
        (r"Abstract: Ice grows as \$\\sqrt{t}\$ on ponds.", "Ice grows as √t on ponds."),
        ("Abstract. We show that $h^2 \\propto t$ on ponds.", "We show that h² ∝ t on ponds."),
    ],
)
def test_a_leading_abstract_is_the_summary(opening, abstract):
    summary = summarise(f"{opening}\n\n{BODY}")
    assert summary.text == abstract
    assert summary.points and not any(point[-20:] in abstract for point in summary.points)


def test_a_given_abstract_is_the_summary_and_a_closing_resumen_is_not():
    assert summarise(BODY, ABSTRACT).text == ABSTRACT
    assert summarise("\n\n".join([*[BODY] * 9, "### Resumen", RESUMEN])).text != RESUMEN


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Energy is $E = mc^2$.[^1]", "Energy is E = mc²."),
        (r"So $\frac{a+b}{2} \geq \sqrt{ab}$ holds", "So (a+b)/2 ≥ √(ab) holds"),
        (r"Let $\alpha_1 * x_{i} * y$ be", "Let α₁ * xᵢ * y be"),
        ("H<sub>2</sub>O covers 5 m<sup>2</sup>.<sup>3</sup>", "H₂O covers 5 m²."),
        ("Ice floats ([1](https://a.example/1), [2](https://a.example/2)).", "Ice floats."),
        ("==Thin== ice \\[3, 4\\] cracks.\\[5\\] See `a[0]`", "Thin ice cracks. See a[0]"),
    ],
)
def test_markup_leaves_no_debris(line, words):
    assert plain(line) == words
