"""The rules of JSON Canvas 1.0, and that no two cards overlap."""

import json
import re
from itertools import combinations

_NEEDS = {"text": "text", "file": "file", "link": "url", "group": "id"}
_SIDES = ("top", "right", "bottom", "left")


def overlap(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


def checked_canvas(file):
    canvas = json.loads(file.read_text())
    nodes, edges = canvas["nodes"], canvas["edges"]
    ids = [part["id"] for part in nodes + edges]
    assert len(set(ids)) == len(ids)
    for node in nodes:
        assert isinstance(node[_NEEDS[node["type"]]], str)
        assert all(type(node[key]) is int for key in ("x", "y", "width", "height"))
        assert re.fullmatch("[1-6]|#[0-9A-Fa-f]{6}", node.get("color", "1"))
    for edge in edges:
        assert {edge["fromNode"], edge["toNode"]} <= {node["id"] for node in nodes}
        assert edge["fromSide"] in _SIDES
        assert edge["toSide"] in _SIDES
    for one, other in combinations(nodes, 2):
        if (one["type"] == "group") == (other["type"] == "group"):
            assert not overlap(one, other)
    return canvas
