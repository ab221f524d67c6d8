"""Who may see the panel, and who may act through it."""

import ipaddress
import secrets
import socket
from collections.abc import Mapping
from urllib.parse import urlsplit

LOOPBACK = ("127.0.0.1", "::1", "localhost")

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
"""On every response, so that no other site can frame it or embed a part of it."""


class Access:
    """For a panel that listens on `host`."""

    def __init__(self, host: str) -> None:
        self.token = "" if host in LOOPBACK else secrets.token_hex(10)
        self._names = set(LOOPBACK)
        if self.token:
            machine = socket.gethostname().lower()
            self._names |= {host.lower(), machine, f"{machine}.local"}

    def refusal(self, headers: Mapping[str, str], needs_origin: bool) -> str:
        """Why a request may come from another site, or nothing.

        A browser names the page behind each POST and WebSocket in `Origin`. A site that has
        pointed its own name at this machine passes that test, and is known by its `Host`.
        """
        host, origin = headers.get("Host", ""), headers.get("Origin")
        if not self._is_ours(host):
            return f"this panel does not answer to the name {host!r:.80}; open it by its address"
        if (origin or needs_origin) and origin != f"http://{host}":
            return f"only the panel's own page may ask this, not {origin!r:.80}"
        foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if foreign and headers.get("Sec-Fetch-Dest") != "document":
            return "another site may only link to the panel"
        return ""

    def may_act(self, headers: Mapping[str, str]) -> bool:
        given = headers.get("Authorization", "").encode(errors="replace")
        return not self.token or secrets.compare_digest(given, f"Bearer {self.token}".encode())

    def _is_ours(self, host: str) -> bool:
        """Whatever the port, since a tunnel changes it."""
        try:
            address = urlsplit(f"//{host}")
            if address.netloc != host or "@" in host:
                return False
            name = address.hostname or ""
            return name in self._names or bool(self.token and ipaddress.ip_address(name))
        except ValueError:
            return False
