"""Where a block's id goes, and that adding one changes nothing else."""

import pytest

from vaultagent.vault.markup import block_ids
from vaultagent.vault.markup.block_ids import blocks_of, id_for


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("One\ntwo.\n\n# Heading\n\n---\n", "One\ntwo. ^a\n\n# Heading\n\n---\n"),
        ("- one\n  - two\n- [ ] three\n  more", "- one ^a\n  - two ^a\n- [ ] three\n  more ^a"),
        ("1. one\n\n   ```\n   x\n   ```\n", "1. one ^a\n\n   ```\n   x\n   ```\n"),
        ("1. ## H\n\n   one\n\n   two\n2. b", "1. ## H\n\n   one ^a\n\n   two\n2. b ^a"),
        ("| a |\n| - |\n| b |\n", "| a |\n| - |\n| b |\n\n^a\n"),
        ("> [!note] T\n> a\n>\n> - b\n\n# H", "> [!note] T\n> a\n>\n> - b\n\n^a\n\n# H"),
        ("```\nx\n\ny ^z\n```\n# H", "```\nx\n\ny ^z\n```\n\n^a\n\n# H"),
        ("$$\nx^2\n$$\n\n$$y$$", "$$\nx^2\n$$\n\n^a\n\n$$y$$\n\n^a"),
        ("x\\^2 and y^2", "x\\^2 and y^2 ^a"),
        ("- It is $$\n  x\n  $$", None),
        ("```\nnever closed", None),
        ("[^1]: A footnote.", None),
        ("%% vaultagent:list ab %%\n- one\n\ntwo\n\n%% /vaultagent:list %%", None),
        ("Has one. ^own\n\n> So has\n\n^this\n\n- And\n- these\n\n^list\n\n| a |\n| - |\n^t", None),
    ],
)
def test_an_id_goes_where_obsidian_looks_for_it(text, wanted):
    free = [one for one in blocks_of(text) if not one.id and one.place != "nowhere"]
    assert block_ids.with_ids(text, dict.fromkeys(free, "a")) == (wanted or text)
    given = block_ids.with_ids(text, {one: id_for(one) for one in free})
    assert [one.text for one in blocks_of(given)] == [one.text for one in blocks_of(text)]
    assert [one.id for one in block_ids.given_in(given)] == list(map(id_for, free))
    assert block_ids.without_given(given).replace("```\n\n#", "```\n#") == text


def test_an_id_of_the_owners_is_not_taken_for_a_given_one():
    assert block_ids.without_given("Mine. ^37066d") == "Mine. ^37066d"
