import os

from django.core.exceptions import ImproperlyConfigured


def trusted_proxies(public_url: str) -> int:
    """The server speaks no TLS, so an https address has at least one proxy in front."""
    value = os.environ.get("EVALBENCH_TRUSTED_PROXIES")
    if not value:
        return int(public_url.startswith("https://"))
    if not value.isdecimal():
        raise ImproperlyConfigured(
            f"EVALBENCH_TRUSTED_PROXIES must be the number of proxies in front, not '{value}'."
        )
    return int(value)
