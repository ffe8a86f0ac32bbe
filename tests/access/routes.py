"""Every route of the resolver, and a real address for it."""

import re
from dataclasses import dataclass

from django.urls import get_resolver

PART = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")
ANY_METHOD = ("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE")


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str
    view: object

    @property
    def is_api(self):
        return self.pattern.startswith("/api/")

    @property
    def methods(self):
        """A view that is a function is reached by every method."""
        if not self.is_api:
            return ANY_METHOD
        own = [each for each in ANY_METHOD if hasattr(self.view.view_class, each.lower())]
        return [*own, "HEAD"] if "GET" in own else own

    def address(self, study, rule):
        def part(match):
            name = match[1] or match[2]
            if name in rule.parts:
                return str(study.parts.get(rule.parts[name], rule.parts[name]))
            if name != "pk":
                return str(study.parts[name])
            model = self.pattern[: match.start()].split("/")[-2]
            return str(study.objects[model.removesuffix("s").replace("-", "")].pk)

        return re.sub(r"[$^]", "", PART.sub(part, self.pattern)) + f"?{rule.query}".rstrip("?")


def every_route(resolver=None, pattern="/", namespace=""):
    for each in (resolver or get_resolver()).url_patterns:
        if hasattr(each, "url_patterns"):
            inner = f"{namespace}{each.namespace}:" if each.namespace else namespace
            yield from every_route(each, pattern + str(each.pattern), inner)
        else:
            yield Route(f"{namespace}{each.name}", pattern + str(each.pattern), each.callback)
