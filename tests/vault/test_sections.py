import pytest

from vaultagent.vault.markup import sections


@pytest.mark.parametrize(
    "words",
    [
        "- ```\n  code\n  ```",
        "10. ~~~\n    code\n    ~~~",
        "- ```\n  open",
        "```\n- ```\n## B\n```",
    ],
)
def test_code_in_a_list_hides_no_later_section(words):
    body = f"## A\n\n{words}\n\n## B\n\n```\n## C\n```\n"
    assert sections.find(body, ["A"]).text == words
    assert sections.find(body, ["B"]).text == "```\n## C\n```"
