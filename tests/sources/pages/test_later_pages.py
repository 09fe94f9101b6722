from vaultagent.core import limits
from vaultagent.sources.document import Document, NextPage, Page
from vaultagent.sources.later_pages import with_later_pages

URL = "https://pond.test/ice"


def onward(number, is_certain=True):
    return NextPage(f"{URL}/{number}", number, is_certain)


def joined(first, later, next_page=None):
    """`later` gives the Page for each number."""
    start = Document("article", title="Ice", content=first)
    found = with_later_pages(
        start, URL, next_page or onward(2), lambda url: (later(int(url.rpartition("/")[2])), url)
    )
    return found.content, [remark.key for remark in found.remarks]


def page(content, next_page=None, title="Ice, page 2"):
    return Page(Document("article", title=title, content=content), next_page=next_page)


def test_footnotes_of_two_pages_keep_apart_and_code_is_left_alone():
    second = "Thaw[^1] `[^1]`\n\n```\n[^1]\n```\n\n[^1]: March"
    text, _ = joined("Frost[^1]\n\n[^1]: January", lambda _: page(second))
    assert text.endswith("[^1]: January\n\nThaw[^2] `[^1]`\n\n```\n[^1]\n```\n\n[^2]: March")


def test_pages_past_the_limit_are_named_as_missing():
    text, remarks = joined("Part 1", lambda number: page(f"Part {number}", onward(number + 1)))
    assert text.endswith(f"Part {limits.ARTICLE_PAGES}")
    assert remarks == ["remark.page_limit"]


def test_a_loop_or_a_repeated_page_ends_the_article():
    assert joined("One", lambda _: page("Two", onward(2))) == ("One\n\nTwo", [])
    assert joined("One", lambda number: page("One", onward(number + 1))) == ("One", [])


def test_the_byline_of_every_page_is_kept_once():
    assert joined("By Ana\n\nOne", lambda _: page("By Ana\n\nTwo"))[0] == "By Ana\n\nOne\n\nTwo"


def test_a_doubtful_page_needs_the_same_title():
    doubtful = onward(2, is_certain=False)
    assert joined("One", lambda _: page("Two"), doubtful) == ("One\n\nTwo", [])
    assert joined("One", lambda _: page("Two", title="Ice 2"), doubtful) == ("One", [])


def test_a_numbered_post_does_not_lead_on_to_the_next():
    assert joined("Four", lambda _: page("Five"), onward(5, is_certain=False)) == ("Four", [])


def test_a_start_in_the_middle_is_remarked():
    assert joined("Two", lambda _: page("Three"), onward(3))[1] == ["remark.earlier_pages"]


def test_the_link_to_a_page_that_now_follows_is_left_out():
    first = f"Uno\n\nPágina 1 de 2 [Siguiente »]({URL}/2)"
    assert joined(first, lambda _: page("Dos"))[0] == "Uno\n\nDos"
