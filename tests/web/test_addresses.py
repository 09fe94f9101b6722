"""The rule is a pure function. Nothing here opens a socket."""

import pytest

from vaultagent.web.addresses import is_allowed

PRIVATE = """
    127.0.0.1 127.8.9.1 0.0.0.0 10.0.0.5 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
    255.255.255.255 198.18.0.1 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1
    ::ffff:10.0.0.1 64:ff9b::a00:1 2002:7f00:1:: ::127.0.0.1
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses_are_refused(address):
    assert not is_allowed("site.example", 80, address, [])


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220::1", "64:ff9b::5db8:d822"])
def test_public_addresses_are_allowed(address):
    assert is_allowed("site.example", 80, address, [])


@pytest.mark.parametrize(
    ("entry", "address", "allowed"),
    [
        ("wiki.lan", "10.0.0.5", True),
        ("lan", "10.0.0.5", False),
        ("10.0.0.5", "10.0.0.5", True),
        ("10.0.0.5", "10.0.0.6", False),
        ("10.0.0.0/24", "::ffff:10.0.0.6", True),
        ("wiki.lan:8080", "10.0.0.5", True),
        ("wiki.lan:80", "10.0.0.5", False),
        ("::1", "::1", True),
        ("[::1]:8080", "::1", True),
    ],
)
def test_allow_hosts(entry, address, allowed):
    assert is_allowed("Wiki.lan.", 8080, address, [entry]) == allowed
