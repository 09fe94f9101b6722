"""Bot API 10.1's rich messages, which python-telegram-bot does not know."""

from tests.chat.test_telegram_in import CHANNEL_POST
from tests.support.rig import section
from tests.support.servers.site import PROSE
from vaultagent.channels.formatting import to_markdown
from vaultagent.channels.telegram import rich_message

CELL = {"align": "left", "valign": "top"}
PHOTO = [{"file_id": "a", "file_unique_id": "a", "width": 9, "height": 9}]


def paragraph(*text):
    return {"type": "paragraph", "text": list(text)}


def link(text, url):
    return {"type": "url", "text": text, "url": url}


EVERY_KIND = [
    {"type": "heading", "size": 1, "text": {"type": "bold", "text": "🌱 Soil"}},
    paragraph(
        {"type": "custom_emoji", "custom_emoji_id": "1", "alternative_text": "👍"},
        " See ",
        link([{"type": "italic", "text": "this"}, " page"], "https://example.org/a"),
        ", where ",
        {"type": "mathematical_expression", "expression": "x^2"},
        {"type": "anchor", "name": "top"},
    ),
    {"type": "divider"},
    {
        "type": "list",
        "items": [
            {"label": "1.", "blocks": [paragraph("Dig")]},
            {"label": "•", "has_checkbox": True, "is_checked": True, "blocks": [paragraph("Sow")]},
        ],
    },
    {"type": "table", "cells": [[CELL, CELL | {"text": "pH"}]], "caption": "Beds"},
    {"type": "details", "summary": "More", "blocks": [{"type": "pre", "text": "a = 1"}]},
    {"type": "blockquote", "blocks": [paragraph("Mulch.")], "credit": "Ana"},
    {"type": "photo", "photo": PHOTO, "caption": {"text": "A bed", "credit": "Bo"}},
    {"type": "buttons", "buttons": [{"text": "Shop", "url": "https://example.org/b"}]},
]


def test_every_kind_of_block_keeps_its_words_and_links():
    written = to_markdown(rich_message.read({"blocks": EVERY_KIND}), outside=False)
    assert [line for line in written.split("\n") if line] == [
        "🌱 Soil",
        "👍 See [this page](https://example.org/a), where $x^2$",
        *("1. Dig", "☑ Sow", "– | pH", "Beds", "More", "```", "a = 1", "```", "Mulch.", "Ana"),
        *("📎 photo", "A bed", "Bo", "[Shop](https://example.org/b)"),
    ]


def test_a_link_behind_words_is_captured_with_the_owners_remark(rig, bot, site):
    blocks = [paragraph("🌱 for Sunday: ", link("this", site.serve("/soil")))]
    bot.say(rich_message={"blocks": blocks})
    rig.once()
    assert site.requests == ["/soil"] and "for Sunday" in section(rig.only_note, "your_note")


def test_the_owners_words_are_a_message(rig, bot):
    words = paragraph("Remind me to ", {"type": "bold", "text": "sow"}, " tomorrow at 17:00")
    bot.say(rich_message={"blocks": [words]})
    rig.once()
    assert "sow" in rig.text_in("Agent/Agenda")


def test_a_forwarded_article_is_one_inert_note(rig, bot):
    blocks = [*map(paragraph, PROSE), paragraph("<%+ 1 %> [[Plan]]")]
    bot.say(rich_message={"blocks": blocks}, forward_origin=CHANNEL_POST)
    rig.once()
    text = rig.only_note.text
    assert PROSE[-1] in text and "<%" not in text and "[[Plan]]" not in text


def test_one_with_no_words_is_kept_as_it_came(rig, bot):
    bot.say(rich_message={"blocks": [{"type": "hologram", "id": 7}]})
    rig.once()
    assert '"hologram"' in rig.text_in("Agent/Conversations")
