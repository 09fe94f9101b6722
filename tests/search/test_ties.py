from vaultagent.search.ties import ties_of
from vaultagent.vault.note import Note

MAIL = "https://mail.example/u/0/"


def ties(route, place):
    kind = "agent_kind: article\n" if place == "Library" else ""
    note = Note.of(f"{place}/{len(route)}.md", f"---\nsource: {MAIL}{route}\n{kind}---\n")
    return ties_of(note, in_inbox=place == "Inbox")


def test_a_clipping_is_private_together_with_a_note_stored_without_its_route():
    clipping, older = ties("#inbox/Ab1", "Inbox"), ties("", "Library")
    assert clipping.gives & older.takes
    assert older.gives & clipping.takes


def test_one_private_route_hides_no_other():
    for place in ("Inbox", "Library"):
        for other in ("Inbox", "Library"):
            assert not ties("#inbox/Ab1", place).gives & ties("#inbox/Cde2", other).takes
