"""What every response must hold to, whoever asked."""

import re

STRICT = {
    "default-src": "'self'",
    "img-src": "'self' data:",
    "media-src": "'self' blob:",
    "object-src": "'none'",
    "base-uri": "'none'",
    "form-action": "'self'",
    "frame-ancestors": "'none'",
}
PANEL = {**STRICT, "script-src": "'self' 'unsafe-eval'", "style-src": "'self' 'unsafe-inline'"}
ELSEWHERE = re.compile(
    r"""(?:\b(?:src|href|action|srcset|poster)=|url\(|@import)\s*["']?((?:\w+:)?//(?!testserver/)[^\s"'>)]*)"""
)


def policy_of(response):
    directives = (each.split() for each in response.get("Content-Security-Policy", "").split(";"))
    return {words[0]: " ".join(sorted(words[1:])) for words in directives if words}


def breaches(response, may_be_panel=False):
    if policy_of(response) not in (STRICT, PANEL if may_be_panel else STRICT):
        yield f"has the policy {policy_of(response)}"
    if response.get("Content-Type", "").startswith("text/html") and not response.streaming:
        yield from (f"refers to {address}" for address in ELSEWHERE.findall(response.text))
