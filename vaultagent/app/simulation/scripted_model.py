"""The scripted model. It takes the first option, so what differs between runs is the engine's.

It is also careless on purpose. It judges urgency truthfully from the script's labels, but passes
routine status off as an alert, and says a thing again whenever it is shown it again.
"""

import json
import re
from collections import Counter

from vaultagent.app.simulation.script import Script
from vaultagent.brain.model import Asked, Reply, Request

_INTENTION_EVERY = 2  # sleeps


class ScriptedModel:
    name = "scripted"

    def __init__(self, script: Script) -> None:
        self._script = script
        self._lines: dict[str, str] = script.words["model"]
        self._shown: Counter[str] = Counter()

    def complete(self, request: Request) -> Reply:
        asked = next(step.text for step in reversed(request.steps) if isinstance(step, Asked))
        asked = re.sub(r"<working_memory>.*?</working_memory>", "", asked, flags=re.DOTALL)
        links = re.findall(r"\[\[([^\]|#]+)", asked)
        cited = " ".join(f"[[{link}]]" for link in links[-2:])
        if request.schema is None:
            thought = f"{self._lines['thought']} {cited}"
            return Reply(thought if request.tools else self._lines["reply"])
        fields = request.schema["properties"]
        known = self._answers(asked, links, cited, set(fields))
        empty = {"array": [], "boolean": False, "number": 0, "string": ""}
        answer = {name: known.get(name, empty.get(shape["type"])) for name, shape in fields.items()}
        return Reply(json.dumps(answer))

    def _answers(
        self, asked: str, links: list[str], cited: str, wanted: set[str]
    ) -> dict[str, object]:
        lines, name = self._lines, next(iter(links), "…").rpartition("/")[2]
        self._shown["sleep"] += "lessons" in wanted
        tasks = self._script.words["tasks"].items()
        decision = next((key for key, text in tasks if text.partition("{")[0] in asked), "do")
        source = re.search(r"<source>\n.*\n\n(.*)", asked)
        intention = lines["intention"].format(name=f"#{self._shown['sleep']}")
        opening = lines["opening"].format(name=name)
        return {
            "route": "short",
            "summary": source[1] if source else "",
            "option": 1,
            "reason": lines["reason"],
            "thought": f"{lines['thought']} {cited}",
            "new_intention": intention if self._shown["sleep"] % _INTENTION_EVERY == 1 else "",
            "lessons": [{"text": lines["lesson"].format(n=self._shown["sleep"]), "episodes": [1]}],
            "journal": lines["journal"].format(name=name),
            "proposal": lines["proposal"],
            "ripe_note": lines["proposal"] if asked.count("\n- ") >= 5 else "",
            "entry": lines["journal"].format(name=name),
            "decision": decision,
            "message": lines["refusal"] if "decision" in wanted else opening,
            "alerts": self._alerts(asked) if "alerts" in wanted else [],
            "memory": lines["thought"],
        }

    def _alerts(self, asked: str) -> list[dict[str, object]]:
        alerts: list[dict[str, object]] = []
        for number, name in re.findall(r"^## (\d+)\. \[\[(.+?)\]\]", asked, re.MULTILINE):
            matter = self._script.matters.get(f"{name}.md")
            if matter and matter.messages[0]:
                alerts.append(
                    {
                        "item": int(number),
                        "matters_now": matter.kind != "later",
                        "is_new": matter.kind != "known",
                        "owner_can": "" if matter.kind == "trivia" else self._lines["action"],
                        "message": matter.messages[-1 if self._shown[name] else 0],
                    }
                )
            self._shown[name] += 1
        return alerts
