"""Where a request came from, for the login throttle and the rate limits."""

import re
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.http import HttpRequest

UNKNOWN = "0.0.0.0"
# Some proxies write `192.0.2.1:5678` or `[2001:db8::1]:5678`.
WITH_PORT = re.compile(r"\[(.+)\](?::\d+)?|([\d.]+):\d+")


def client_address(request: HttpRequest) -> str:
    """Each proxy appends whom it heard from. Anything further left is the client's own claim."""
    proxies = settings.EVALBENCH_TRUSTED_PROXIES
    chain = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
    forwarded = chain[-proxies] if 0 < proxies <= len(chain) else ""
    return _normalised(forwarded) or _normalised(request.META.get("REMOTE_ADDR", "")) or UNKNOWN


def _normalised(text: str) -> str | None:
    text = text.strip()
    if with_port := WITH_PORT.fullmatch(text):
        text = with_port[1] or with_port[2]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    if not isinstance(address, IPv6Address):
        return str(address)
    # One subscriber holds a whole /64, and could use a new address for every request.
    network = IPv6Network((int(address), 64), strict=False)
    return str(address.ipv4_mapped or network.network_address)
