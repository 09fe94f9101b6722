import pytest

from tests.search.test_passages import entry
from vaultagent.core.wording import LANGUAGES, say
from vaultagent.vault import shipped

SOURCE = "---\nagent_kind: article\n---\n"


def roles(text, path="Note.md"):
    return {row.role for row in entry(text, path).rows}


@pytest.mark.parametrize(
    "text",
    [
        "Ruiz, A., & Gil, L. (2019). Why clay is slow to drain. Soil Letters, 4(2), 10-19.",
        "García Peña, M. (2004). Lo que el suelo guarda. Madrid: Ediciones del Huerto.",
        "## References\n\n[3] Ana Ruiz and Mei Tan. Mulch is all you need. In Soils, 2017.",
        "## 7. Bibliografía\n\n- Peña, Marta. *El huerto que no se riega*. Lima, 1998.",
        '[^1]: ["Clay is back"](https://e.org/a). *Garden News*. Retrieved 2 May 2020.',
        "[^2]: «La arcilla». El Huerto. Consultado el 3 de mayo de 2020.",
        "## Referencias\n\nMarta Peña, Cómo regar sin agua ni prisa, Lima, Huerto, 1998.",
        "[^3]: Ibid., p. 12.",
        "[^4]: https://e.org/clay",
    ],
)
def test_a_citation_is_a_reference_and_gets_no_vector(text):
    assert {(row.role, row.key) for row in entry(SOURCE + text).rows} == {("references", None)}


@pytest.mark.parametrize(
    "text",
    [
        "[[Soil]] · [[Beds|Raised beds]]",
        "- [[Soil]]\n- [Worms](Worms.md)\n- https://e.org/compost",
        SOURCE + "## References\n\n[[Paper.pdf#page=9|Page 9]]",
        "![[Books.base#Favourites]]",
        "See also: [[Soil]] and [[Beds]]",
        "Véase también [[Suelo]] y [[Bancales]].",
        SOURCE + "## Enlaces externos\n\n- [Sitio oficial](https://e.org) (en inglés)",
    ],
)
def test_links_with_nothing_said_about_them(text):
    assert roles(text) == {"links"}


@pytest.mark.parametrize(
    "text",
    [
        "Met [[Ana]] at [[Lima]]",
        "Dentist: [[Luis Gil]]",
        "- [[Dune]] too long\n- [[Emma]] loved it",
        "## Related\n\n- [[Dune]] demasiado largo",
        "## References\n\nAna, my boss until 2019",
        "```\n[[Soil]]\n```",
        "Ruiz, A. and Gil, L. measured drainage across forty plots in 2019 (p. 4).",
        SOURCE + "| [1903](https://e.org/y) | [Ana Ruiz](https://e.org/r) |\n| --- | --- |",
        SOURCE + "[$19.99](https://e.org/buy)",
        SOURCE + "[^1]: The 2018 prize was awarded a year late.",
        SOURCE + "[^1]: La cifra excluye los huertos urbanos creados desde 2010.",
        SOURCE + "[^1]: Later trials showed yields rising by half. See Ruiz, “Clay,” 2019.",
        SOURCE + "## Fuentes\n\nEl río nace en los Andes, y se midió en 1971.",
        SOURCE + "## References\n\nRuiz, A. (2019). Clay. Lima: Huerto. It is the best primer.",
    ],
)
def test_what_says_something_is_prose(text):
    assert roles(text) == {"prose"}


def test_properties_bare_headings_and_a_name_alone():
    rows = entry("---\nauthor: '[[Ana Ruiz]]'\n---\n# Clay\n\nIt is slow.\n\n# Sand\n").rows
    assert [row.role for row in rows] == ["properties", "prose", "heading"]
    assert rows[0].passage.text == "author: [[Ana Ruiz]]"
    assert roles("") == {"heading"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_nothing_in_a_new_vault_is_prose(language):
    for path, text in shipped.notes(language):
        if path.endswith(".md"):
            text = text.replace("{inbox}", "In/Tray").replace("{library}", "Shelf")
            assert "prose" not in roles(text, path), path


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_stock_remark_is_help_and_the_owners_words_beside_it_are_not(language):
    remark = say("task.for", language, link="[[Essay]]")
    rows = entry(f"{remark}\n\n{say('task.no_sources', language)}\n\nOn clay.", "Agent/T.md").rows
    assert [(row.role, bool(row.key)) for row in rows] == [*[("help", False)] * 2, ("prose", True)]
    assert roles(remark) == {"prose"}


def test_short_properties_lift_prose():
    about = "author: ['[[Andrew Ng]]']\ntags: [robot]\nsource: https://www.batch.example/a/path"
    remark = "remark: a long value that tells of many other things"
    found = entry(f"---\n{about}\n{remark}\naliases: [Loop]\n---\nAgents plan.")
    assert set(found.rows[-1].context.split()) >= {"andrew", "ng", "robot", "batch", "loop"}
    assert not {"path", "www", "long", "author"} & set(found.rows[-1].context.split())
    assert found.rows[-1].meaning == "Agents plan."
    assert found.aliases == ("Loop",)


def test_a_great_many_properties_lift_no_more_than_a_few():
    tags = ", ".join(f"tag{number}" for number in range(500))
    context = entry(f"---\nkinds: [{tags}]\nauthor: Ng\n---\nPlan.").rows[-1].context.split()
    assert "ng" in context
    assert len(context) < 60
