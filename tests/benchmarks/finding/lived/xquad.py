"""XQuAD's English articles, and its questions in both languages."""

import json
import re
from dataclasses import dataclass

TUNING_ARTICLES = 12  # the first ones; nothing is tuned to the rest


@dataclass(frozen=True)
class Article:
    title: str
    paragraphs: tuple[str, ...]

    @property
    def url(self):
        return f"https://encyclopedia.example/wiki/{self.title.replace(' ', '_')}"

    def as_clipping(self, day):
        fields = [f'title: "{self.title}"', f'source: "{self.url}"', f"created: {day}"]
        head = "\n".join(["---", *fields, "tags:", "  - clippings", "---"])
        return "\n\n".join([head, *self.paragraphs]) + "\n"


@dataclass(frozen=True)
class Question:
    article: int
    title: str  # of the article
    en: str
    es: str
    answer: str  # in English
    around_answer: str  # with a few words of its sentence on either side
    paragraph: str
    asked: str  # the language in which the owner has asked it before, if they have


def articles(data):
    return [
        Article(
            one["title"].replace("_", " "),
            tuple(_one_line(paragraph["context"]) for paragraph in one["paragraphs"]),
        )
        for one in _read(data, "en")
    ]


def questions(data):
    """Every fourth has been asked before, in Spanish and in English by turns."""
    titles = [one.title for one in articles(data)]
    spanish = {asked["id"]: asked["question"] for _, _, asked in _all_asked(data, "es")}
    return [
        Question(
            article,
            titles[article],
            _one_line(asked["question"]),
            _one_line(spanish[asked["id"]]),
            _one_line(asked["answers"][0]["text"]),
            _around(paragraph["context"], asked["answers"][0]),
            _one_line(paragraph["context"]),
            {0: "es", 4: "en"}.get(number % 8, ""),
        )
        for number, (article, paragraph, asked) in enumerate(_all_asked(data, "en"))
    ]


def _read(data, language):
    return json.loads((data / f"xquad/xquad.{language}.json").read_text(encoding="utf-8"))["data"]


def _all_asked(data, language):
    for number, article in enumerate(_read(data, language)):
        for paragraph in article["paragraphs"]:
            for asked in paragraph["qas"]:
                yield number, paragraph, asked


def _around(text, answer):
    start = answer["answer_start"]
    before = re.search(r"(?:[\w,]+ ){0,3}\w*$", text[:start])[0]
    after = re.match(r"[\w,]*(?: [\w,]+){0,3}", text[start + len(answer["text"]) :])[0]
    return before + answer["text"] + after


def _one_line(text):
    return " ".join(text.split())
