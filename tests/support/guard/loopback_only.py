"""Refuse, and record, any lookup or connection that is not to this machine."""

import ipaddress
import os
import sys
from pathlib import Path

RECORD = "LOOPBACK_ONLY_RECORD"


def is_loopback(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host in (None, "", "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def audit(event, arguments):
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if not is_loopback(host):
        with Path(os.environ[RECORD]).open("a") as record:
            record.write(f"{host}\n")
        raise PermissionError(f"tests connect only to loopback, not to {host}")


def install():
    if os.environ.get(RECORD):
        sys.addaudithook(audit)
