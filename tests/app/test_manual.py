import re

from tools import make_reference

ROOT = make_reference.DOCS.parent


def test_the_reference_pages_are_what_the_code_gives():
    for file, text in make_reference.pages().items():
        assert file.read_text() == text, "run python tools/make_reference.py"


def test_every_link_in_the_manual_leads_to_a_file_and_a_heading():
    links = 0
    for page in [ROOT / "README.md", *make_reference.DOCS.glob("*.md")]:
        prose = re.sub(r"(?s)```.*?```|`\[.*?`", "", page.read_text())
        for name, anchor in re.findall(r"""(?:\]\(|src=")(?!http)([\w./-]*)#?([\w-]*)""", prose):
            target, links = page.parent / name if name else page, links + 1
            assert target.is_file(), (page.name, name)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.+)", target.read_text().lower())
                slugs = [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
                assert anchor in slugs, (page.name, name, anchor)
    assert links > 40
