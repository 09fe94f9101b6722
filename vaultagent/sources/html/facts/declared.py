"""What a page declares about itself, in <meta> tags and JSON-LD."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from vaultagent.web import urls

Node = dict[str, Any]

_WORK = re.compile(r"(Article|Posting|Report|Recipe|HowTo|Question|Episode|Blog|Review)$")
_MOST_NODES = 500
_VALUE_CHARACTERS = 5_000


def key_of(text: str) -> str:
    """A text's letters and digits, by which two spellings of a name are compared."""
    return re.sub(r"[\W_]+", "", text.casefold())


class Declared:
    def __init__(self, tree: Any, url: str) -> None:
        self.url = url
        self._meta: dict[str, list[str]] = defaultdict(list)
        for meta in tree.iter("meta"):
            for name in {meta.get("name"), meta.get("property")} - {None}:
                self._meta[name.lower()] += texts_in(meta.get("content"))
        scripts = tree.xpath("//script[contains(@type, 'ld+json')]/text()")
        self._nodes = [node for script in scripts for node in _nodes_in(script)][:_MOST_NODES]
        self.language = (tree.get("lang") or self.first("og:locale")).lower().replace("_", "-")
        self.work = self._own_work()  # the article, post or recipe that the page is
        sells = self.of_type("Product") or self.first("og:type").startswith("product")
        # What such a page shows of names and dates is its items' or its buyers'.
        self.is_shop_or_list = not self.work and bool(sells or self.of_type("CollectionPage"))
        self.site_keys = self._site_keys(tree)

    def all(self, *names: str) -> list[str]:
        return [value for name in names for value in self._meta.get(name, ())]

    def first(self, *names: str) -> str:
        return next(iter(self.all(*names)), "")

    def of_type(self, ending: str) -> list[Node]:
        return [node for node in self._nodes if any(t.endswith(ending) for t in types_of(node))]

    def entities(self, value: Any) -> list[Node]:
        """The people or bodies in a field, which may be names, nodes or references to nodes."""
        found = []
        for one in value[:_MOST_NODES] if isinstance(value, list) else [value]:
            if not isinstance(one, dict):
                found.append({"name": one})
            elif "name" in one or "@id" not in one:
                found.append(one)
            else:
                found += [n for n in self._nodes if n.get("@id") == one["@id"] and "name" in n][:1]
        return found

    def is_site(self, name: str) -> bool:
        return key_of(name).removeprefix("the") in self.site_keys

    def _own_work(self) -> Node:
        """None of them, if the page describes several works, as a listing does."""
        works = [node for node in self._nodes if any(map(_WORK.search, types_of(node)))]
        if self.of_type("Product"):  # its reviews are its buyers'
            works = [node for node in works if "Review" not in types_of(node)]
        works = [node for node in works if "Blog" not in types_of(node)]
        works.sort(key=lambda node: not node.get("headline"))
        names = {key_of(name)[:20] for node in works for name in texts_in(node.get("headline"))}
        return works[0] if works and len(names) < 3 else {}

    def _site_keys(self, tree: Any) -> set[str]:
        bodies = [*self.of_type("WebSite"), *self.entities(self.work.get("publisher"))]
        names = [name for node in bodies for name in texts_in(node.get("name"))]
        names += self.all("og:site_name", "application-name")
        homes = tree.xpath("(//header//a[@href='/' or @rel='home'])[1]")
        front = urls.joined(self.url, "/")
        homes += tree.xpath("(//h1/a[@href=$front])[position() < 3]", front=front)
        names += [link.text_content() for link in homes]
        host = urls.host_of(self.url).removeprefix("www.")
        names += [host, *host.split(".")[:-1][-2:]]
        return {key_of(name).removeprefix("the") for name in names} - {""}


def types_of(node: Node) -> list[str]:
    return texts_in(node.get("@type"))


def texts_in(value: Any) -> list[str]:
    """The strings of a field that may hold one, several, or something else."""
    texts = (one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str))
    tidy = (" ".join(html.unescape(text[:_VALUE_CHARACTERS]).split()) for text in texts)
    return list(filter(None, tidy))


def _nodes_in(script: str) -> Iterator[Node]:
    with suppress(ValueError, RecursionError):
        bare = script.strip().removeprefix("//<![CDATA[").removesuffix("//]]>").rstrip("; \n")
        yield from _flattened(json.loads(bare, strict=False))


def _flattened(value: Any) -> Iterator[Node]:
    if isinstance(value, list):
        for one in value:
            yield from _flattened(one)
    elif isinstance(value, dict):
        yield value
        yield from _flattened(value.get("@graph"))
        if "FAQPage" not in types_of(value):
            yield from _flattened(value.get("mainEntity"))
