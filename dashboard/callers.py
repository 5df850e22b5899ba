"""Which requests are answered. A web page that the user visits must not reach this server."""

import ipaddress
import os
import re
import socket
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from flask import Flask, Response, jsonify, request

SETTING = "LOADSTONE_ALLOWED_HOSTS"


def register(server: Flask, more_hosts: Iterable[str] = ()) -> None:
    listed = [*re.split(r"[,;\s]+", os.environ.get(SETTING, "")), *more_hosts]
    public = {name for each in listed if (name := _host_name(each))}
    patterns = {"localhost", "*.localhost", socket.gethostname().lower(), *public}

    @server.before_request
    def refuse_strangers() -> tuple[Response, int] | None:
        host = request.headers.get("Host", "localhost")
        name = _host_name(host)
        # A stranger can point a name of theirs at this machine, but not an address.
        if not _is_address(name) and not any(fnmatchcase(name, each) for each in patterns):
            reason = f"This server does not answer to {host[:100]!r}: add that name to {SETTING}."
            return jsonify(error=reason), 403
        if request.method not in ("GET", "HEAD") and not _is_from_here(host, public):
            reason = f"Pages of other sites cannot post here: a proxy's name goes in {SETTING}."
            return jsonify(error=reason), 403
        return None


def _is_from_here(host: str, public: set[str]) -> bool:
    """Scripts send no origin. Behind a proxy that rewrites the host, the browser's word serves."""
    origin = request.headers.get("Origin")
    if origin is None or request.headers.get("Sec-Fetch-Site") == "same-origin":
        return True
    name = _host_name(origin)
    # Another port of this machine is another site.
    is_public = name in public and name != "localhost" and not _is_address(name)
    return is_public or origin.partition("://")[2].lower() == host.lower()


def _host_name(text: str) -> str:
    """Of a host or a web address, in lower case and without its port."""
    try:
        return (urlsplit(text if "//" in text else f"//{text}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
