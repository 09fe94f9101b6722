"""Which addresses a link may lead to. A page must not reach the owner's own network."""

import socket
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.core.wording import Message

_NAT64 = ip_network("64:ff9b::/96")


def is_allowed(host: str, port: int, address: str, allow_hosts: Sequence[str]) -> bool:
    """Whether `address`, which `host` resolved to, may be connected to."""
    target = _unwrapped(ip_address(address.partition("%")[0]))
    return _is_public(target) or any(_covers(entry, host, port, target) for entry in allow_hosts)


def resolve(host: str, port: int, allow_hosts: Sequence[str]) -> list[str]:
    """The allowed addresses of a host. Connect to these, so that no second lookup can differ."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (UnicodeError, OverflowError) as error:
        raise NeedsOwner(Message("fetch.bad_url")) from error
    except OSError as error:  # being offline and a misspelt name look alike
        raise TryLater(Message("fetch.unknown_host", host=host)) from error
    addresses = dict.fromkeys(str(entry[4][0]) for entry in found)
    allowed = [address for address in addresses if is_allowed(host, port, address, allow_hosts)]
    if not allowed:
        raise NeedsOwner(Message("fetch.private", host=host))
    return allowed


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """The IPv4 address that an IPv6 one stands for, if any."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)


def _covers(entry: str, host: str, port: int, address: IPv4Address | IPv6Address) -> bool:
    """An entry is a name, an address or a network, optionally with `:port`."""
    name, _, entry_port = entry.rpartition(":")
    if entry_port.isdigit() and (":" not in name or name.endswith("]")):
        if int(entry_port) != port:
            return False
        entry = name
    try:
        return address in ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        return entry.lower().rstrip(".") == host.lower().rstrip(".")
