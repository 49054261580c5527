"""Guards a service without keys: it serves the programs on this machine, and not the web pages that they show."""

import ipaddress
import re
from collections.abc import Mapping
from typing import Any

from lockedroom.errors import quoted

_HOST = re.compile(r"(?:\[(?P<bracketed>[0-9a-f:.]+)\]|(?P<plain>[\w.-]+))(?::[0-9]*)?", re.ASCII)
_PROXY_HEADERS = ("HTTP_FORWARDED", "HTTP_VIA", "HTTP_X_FORWARDED_", "HTTP_X_REAL_IP")
_WAY_OUT = "Make a key with `lockedroom keys create` to serve others."
_FOREIGN_CLIENT = "foreign_client", f"Without keys, only this machine is served, and not through a proxy. {_WAY_OUT}"


def is_loopback(address: str) -> bool:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def refusal(environ: Mapping[str, Any], *, is_page_allowed: bool = False) -> tuple[str, str] | None:
    """The error code and message for a WSGI request that is not from this machine's own user; None if it is.

    With `is_page_allowed`, the operator has named the request's origin, so that page may act for the user.
    """
    if not is_loopback(environ.get("REMOTE_ADDR", "")) or any(name.startswith(_PROXY_HEADERS) for name in environ):
        return _FOREIGN_CLIENT
    # A page can have its own name point at 127.0.0.1, and is then the same origin as we are.
    host = environ.get("HTTP_HOST", "localhost").lower()
    if not _names_this_machine(host):
        return (
            "foreign_host",
            f"Without keys, Host must be localhost or a loopback address, not {quoted(host)}. {_WAY_OUT}",
        )
    if is_page_allowed:
        return None
    origin = environ.get("HTTP_ORIGIN")
    is_own_page = origin is None or origin.lower() in (f"http://{host}", f"https://{host}")
    if not is_own_page or (
        environ.get("HTTP_SEC_FETCH_SITE", "none") not in ("none", "same-origin") and not _is_link(environ)
    ):
        return "foreign_origin", f"Without keys, other web pages may not use this service. {_WAY_OUT}"
    return None


def _names_this_machine(host: str) -> bool:
    if not (parts := _HOST.fullmatch(host)):
        return False
    name = (parts["bracketed"] or parts["plain"]).removesuffix(".")
    return name == "localhost" or name.endswith(".localhost") or is_loopback(name)


def _is_link(environ: Mapping[str, Any]) -> bool:
    """Whether the request only follows a link, which changes nothing and shows the other page nothing."""
    return environ["REQUEST_METHOD"] == "GET" and environ.get("HTTP_SEC_FETCH_DEST") == "document"
