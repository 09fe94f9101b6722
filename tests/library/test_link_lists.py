import pytest

from tests.support.servers.site import PROSE
from vaultagent.library.captures.find_links import links_in
from vaultagent.library.captures.link_lists import is_document

A = "https://example.org/a"
LONG = "\n\n".join(PROSE * 2)
LARGO = "La tierra sana retiene el agua y alimenta las raíces durante todo el verano.\n\n" * 15


def each(form, count=30, joint="\n"):
    return joint.join(form.format(url=f"{A}{n}", n=n, words=PROSE[n % 8]) for n in range(count))


DOCUMENTS = {
    "one link in the middle": f"{LONG} See {A} too.\n\n{LONG}",
    "references at the end": f"{LONG}\n\n{each('- {url}', 12)}",
    "a link in every sentence": each("As [one study]({url}) shows: {words}", joint=" "),
    "bare links in its sentences": each("{words} {words} See {url} on this. {words}", 4, "\n\n"),
    "a newsletter": f"[View in browser]({A})\n\n{LONG}\n\n[Unsubscribe]({A}2)",
    "a digest": each("[Story]({url})\n" + " ".join(PROSE[:6]), 3) + f"\n[Unsubscribe]({A})",
    "only a footer": f"{LARGO}Para darte de baja: {A}",
    "a link in its first sentence": f"I read [a book]({A}) and so: {LONG}",
    "Chinese": "健康的土壤能保持水分。" * 20 + f"\n{A}\n" + "健康的土壤能保持水分。" * 20,
}
LISTS = {
    "titles": each("- [{words}]({url})"),
    "remarks after": each("- {url} {words} {words}"),
    "remarks before": each("{words} {words}\n{url}", joint="\n\n"),
    "titles and remarks": each("{n}. Read [Title {n}]({url}): {words}"),
    "headings": each("## Title {n}\n\n[Link]({url})\n\n{words}", joint="\n\n"),
    "a table": "| a | b |\n|-|-|\n" + each("| {words} | [x]({url}) |"),
    "an introduction over many": f"{LONG}\n\n{each('{url}', 100)}",
    "a long remark after": f"Lee esto: {A}\n\n{LARGO}",
    "a long remark under a title": f"[Soil]({A})\n\n{LONG}",
    "a long remark before": f"{LONG}\n\n{A}",
    "a long remark before, and a tag": f"{LARGO}{A} #huerto\n\nGracias",
    "a paragraph under each": each("{url}\n" + " ".join(PROSE[:6]), 3, "\n\n"),
    "a paragraph in each item": each("{n}. [Title {n}]({url}): " + " ".join(PROSE[:6]), 4),
    "a short sentence": f"I think [this one]({A}) is wrong about clay, but do read it.",
    "no link": LONG,
    "a link in code": f"{LONG}\n\n```\n{A}\n```\n\n{LONG}",
}


@pytest.mark.parametrize("name", [*DOCUMENTS, *LISTS])
def test_a_text_is_told_from_a_list_of_links(name):
    assert is_document((DOCUMENTS | LISTS)[name]) == (name in DOCUMENTS)


@pytest.mark.parametrize(
    "text",
    [
        f"Para leer: {each('{url}', 1000, ' ')} gracias",
        each("{url} word{n}", 1000, " "),
        each("word{n}: {url}", 1000, ", "),
        each("[word{n}]({url})", 1000, " "),
        f"{' '.join(PROSE * 20)}\n{each('{url}', 1000, ' ')}\n{' '.join(LARGO.split())}",
        f"{LONG * 3}\n\n{each('{url}', 1000)}",
        f"| {each('{url} | word{n}', 1000, ' | ')} |",
    ],
    ids=["around", "after", "before", "labels", "paragraph", "top", "row"],
)
def test_the_words_of_many_links_are_kept_and_not_copied_to_each(text):
    found = links_in(text)
    said = " ".join(found.values())
    assert len(found) == 1000 and len(said) < len(text)
    owners = {word.strip("[:,") for word in text.replace("](", " ").split() if "//" not in word}
    assert owners - {"|"} <= {word.strip(":,") for word in said.split()}
    if "word7" in text:
        assert found[f"{A}7"] == "word7"
