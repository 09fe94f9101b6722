"""Search puts what can be cited before what only repeats it, lists it or talks of it."""

import json

import pytest

FACT = "The lighthouse at Skarvik was first lit in 1858, and burned seal oil until 1902."
QUESTION = "When was the lighthouse at Skarvik first lit?"


def source(rig, title, *paragraphs, head=""):
    text = "\n\n".join(paragraphs)
    rig.write(f"Library/{title}.md", f"---\nagent_kind: article\n{head}---\n{text}\n")


def talk(rig, day, question, reply):
    said = f"> **09:00 You** (terminal): {question}\n\n^m-a{day}\n\n"
    said += f"> **09:01 Agent** (terminal): {reply}\n\n^x-a{day}\n\n"
    said += f"> **09:02 You** (terminal): Thanks.\n\n^m-b{day}\n\n"
    said += f"> **09:03 Agent** (terminal): Any time.\n\n^r-b{day}\n"
    rig.write(f"Agent/Conversations/2020-01-{day:02}.md", said)


@pytest.mark.parametrize("typed", [QUESTION, QUESTION.lower().rstrip("?")])
def test_a_question_never_finds_itself_and_a_reply_never_beats_what_it_quotes(rig, typed):
    source(rig, "Coast", "## Content", f"The coast has many rocks, and few harbours. {FACT}")
    for day in range(1, 9):
        talk(rig, day, QUESTION, f"It says: “{FACT}”")
    rig.write("Inbox/Processed/Question.md", QUESTION)
    hits = rig.find(typed)
    assert hits[0].path == "Library/Coast.md"
    assert not any(QUESTION in hit.text for hit in hits)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_request_that_was_made_before_does_not_find_itself(rig):
    source(rig, "Coast", FACT)
    talk(rig, 1, "summarise the Skarvik article", "It is about an old light.")
    hits = rig.find("summarise the Skarvik article")
    assert "Library/Coast.md" in [hit.path for hit in hits]
    assert not any("summarise the Skarvik" in hit.text for hit in hits)


def test_records_get_one_place_in_five_while_sources_are_near(rig):
    for number in range(8):
        source(rig, f"Report {number}", f"In year {number} the Skarvik lighthouse was painted red.")
        rig.write(f"Agent/Journal/2020-01-0{number + 1}.md", f"Skarvik lighthouse, day {number}.")
    paths = [hit.path for hit in rig.find("Skarvik lighthouse")]
    assert paths[0].startswith("Library/")
    assert sum(path.startswith("Agent/") for path in paths) <= 2


@pytest.mark.parametrize(
    "query", ["what did you tell me about Skarvik?", "¿qué me dijiste de Skarvik?"]
)
def test_a_question_about_what_was_said_finds_the_conversation(rig, query):
    source(rig, "Coast", FACT)
    talk(rig, 1, "Tell me about Skarvik.", "Skarvik is worth the trip in June, for the puffins.")
    assert rig.find(query)[0].kind == "conversation"


def test_a_dictated_memory_is_not_buried_by_sources_that_share_a_word(rig):
    for number in range(12):
        source(rig, f"Locks {number}", f"A code of {number} digits is easy to guess.")
    rig.say("remember that the shed code is 4417")
    for typed in ("what is the shed code?", "shed code?", "the shed code?"):
        assert "4417" in rig.find(typed)[0].text


def test_prose_comes_before_properties_and_lists_which_are_still_found(rig):
    source(rig, "Tides", "Spring tides flood the marsh twice a month.", head="topic: tides\n")
    rig.write("Index.md", "- [[Tides]]\n- [[Tides and moons]]\n- [[More tides]]\n")
    rig.write("Almanac.md", "---\nsubject: tides\npublisher: Quillon\n---\n")
    assert rig.find("tides")[0].text.startswith("Spring tides")
    assert rig.paths("Quillon") == ["Almanac.md"]


def test_hits_spread_over_sources(rig):
    source(rig, "Long", *(f"Peat stores carbon in layer {number}." for number in range(8)))
    source(rig, "Short", "Wet peat stores more carbon than any forest does.")
    assert "Library/Short.md" in [hit.path for hit in rig.find("peat carbon", limit=4)]


@pytest.mark.parametrize("marked", ["A", "B"])
def test_what_the_owner_highlighted_counts_for_more(rig, marked):
    for name in "AB":
        mark = "==" * (name == marked)
        source(rig, name, f"Study {name} found that {mark}swifts sleep in flight{mark}.")
    assert rig.find("swifts sleep")[0].path == f"Library/{marked}.md"


def test_a_hit_is_its_whole_paragraph_and_a_key_point_does_not_repeat_it(rig):
    paragraph = f"{'The keepers came and went with the years. ' * 14}{FACT}"
    source(rig, "Coast", "## Key points", f"- {FACT}", "## Content", paragraph)
    assert [hit.text for hit in rig.find("seal oil")] == [paragraph]


@pytest.mark.parametrize("named", ["Ilse Marrow", "[[Ilse Marrow (director)|her]]", "Captain Reel"])
def test_the_notes_that_the_best_hit_names_are_followed(rig, named):
    rig.write("Salt Harvest.md", f"Salt Harvest is a 1961 drama, made by {named} in Cork.")
    life = "---\naliases: [Captain Reel]\n---\nShe came into the world at Tartu."
    rig.write("Ilse Marrow (director).md", life)
    rig.write("Marrow.md", "A large courgette.")
    for number in range(20):
        rig.write(f"Person {number}.md", f"A film director, born in town {number}.")
    paths = [hit.path for hit in rig.find("Where was the director of salt harvest born?", limit=8)]
    assert paths[0] == "Salt Harvest.md"
    assert "Ilse Marrow (director).md" in paths and "Marrow.md" not in paths


def test_following_never_reaches_a_private_note_or_leaves_the_filter(rig):
    rig.setting(private_folders=["Diary"])
    rig.write("Films/Salt Harvest.md", "A drama by [[Ilse Marrow]] and Otto Brandt.")
    rig.write("Diary/Ilse Marrow.md", "My aunt.")
    rig.write("People/Otto Brandt.md", "A cameraman.")
    assert rig.paths("Salt Harvest") == ["Films/Salt Harvest.md", "People/Otto Brandt.md"]
    assert rig.paths("Salt Harvest", folders=("Films",)) == ["Films/Salt Harvest.md"]


def test_a_filler_word_does_not_make_an_answer_far(rig):
    rig.write("Garden.md", "My soil is heavy clay.")
    assert [hit.near for hit in rig.find("What is my soil like?") if "clay" in hit.text] == [True]


def test_the_command_says_when_nothing_is_near(rig):
    source(rig, "Coast", FACT)
    done = rig.command("search", "olive oil prices in Andalusia")
    assert "Nothing in the vault is near" in done.stderr and "seal oil" in done.stdout
    done = rig.command("search", "seal oil", "--json")
    assert not done.stderr and json.loads(done.stdout)[0]["near"]


@pytest.mark.usefixtures("meaning")
def test_a_strong_match_in_another_language_beats_weak_ones_in_the_questions_own(rig):
    source(rig, "Coast", FACT)
    rig.write("Coche.md", "El faro izquierdo del coche está fundido desde el martes.")
    rig.write("Cocina.md", "El horno nuevo tarda en calentar, y la primera hornada salió cruda.")
    rig.write("Viaje.md", "Cuando volvimos por primera vez al pueblo, no quedaba nadie.")
    rig.once()
    assert rig.find("¿Cuándo se encendió el faro por primera vez?")[0].path == "Library/Coast.md"
    assert not rig.find("quantum chromodynamics")


def test_a_property_filters_as_it_is_typed(rig):
    source(rig, "A", "Swifts sleep in flight.", head='author:\n  - "[[José Ruiz]]"\nrating: 7\n')
    source(rig, "B", "Swifts nest under eaves.", head="author: Ana\nrating: 7\n")

    def found(*where):
        done = rig.command("search", "swifts", "--json", *(f"--where={one}" for one in where))
        return sorted(hit["title"] for hit in json.loads(done.stdout))

    assert found("author=jose ruiz", "rating=7") == ["A"]
    assert found("rating=") == ["A", "B"]
    refused = rig.command("search", "swifts", "--where", "author")
    assert refused.returncode == 2 and "KEY=VALUE" in refused.stderr
