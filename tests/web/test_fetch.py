import gzip
import socket
import ssl
import sys
import time
import zlib

import brotli
import pytest
import trustme

from tests.support.servers.site import Site
from vaultagent.core.errors import NeedsOwner, TryLater
from vaultagent.web import fetch
from vaultagent.web.fetch import Fetcher

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {
    "gzip": gzip.compress,
    "deflate": zlib.compress,
    "br": brotli.compress,
    "zstd": zstd.compress,
}


def get(url, allow=("127.0.0.1",), seconds=30):
    with Fetcher(allow).open(url, seconds) as response:
        return response.read(1_000_000)


@pytest.mark.parametrize("name", PACKERS)
def test_compressed_pages_are_unpacked_within_the_limit(site, name):
    headers = {"Content-Encoding": name}
    assert get(site.serve("/a", PACKERS[name](b"text"), headers=headers)) == b"text"
    with pytest.raises(NeedsOwner, match="limit is 1 MB"):
        get(site.serve("/b", PACKERS[name](bytes(5_000_000)), headers=headers))


@pytest.mark.parametrize(
    ("status", "remedy"),
    [(404, NeedsOwner), (410, NeedsOwner), (403, NeedsOwner), (429, TryLater), (599, TryLater)],
)
def test_a_status_is_named_and_sorted_by_remedy(site, status, remedy):
    with pytest.raises(remedy, match=str(status)):
        get(site.serve("/a", status=status))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_before_any_request(site, host):
    with pytest.raises(NeedsOwner, match="allow_hosts"):
        get(site.serve("/a").replace("127.0.0.1", host), allow=[])
    assert not site.requests


def test_each_redirect_is_checked(site):
    with Site() as other, pytest.raises(NeedsOwner, match="allow_hosts"):
        get(site.redirect("/a", other.serve("/b")), allow=[f"127.0.0.1:{site.port}"])
    assert not other.requests


def test_redirects_are_followed_but_not_for_ever_or_to_files(site, tmp_path):
    site.serve("/end", "here")
    assert get(site.redirect("/a", "end")) == b"here"
    with pytest.raises(NeedsOwner, match="redirects more than 10"):
        get(site.redirect("/loop", "/loop"))
    with pytest.raises(NeedsOwner, match="Only http"):
        get(site.redirect("/file", tmp_path.as_uri()))


def test_the_connection_goes_to_the_address_that_was_checked(site, monkeypatch):
    real, lookups, hosts = socket.getaddrinfo, [], []

    def lookup(host, *arguments, **options):
        lookups.append(host)
        return real("127.0.0.1", *arguments, **options)

    site.serve(
        "/a", lambda handler: (hosts.append(handler.headers["Host"]), handler.send_error(404))
    )
    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    with pytest.raises(NeedsOwner, match="404"):
        get(f"http://localhost:{site.port}/a", allow=["localhost"])
    assert lookups.count("localhost") == 1
    assert hosts == [f"localhost:{site.port}"]


@pytest.mark.parametrize(
    ("issued_to", "trusted", "works"),
    [("localhost", True, True), ("localhost", False, False), ("127.0.0.1", True, False)],
)
def test_the_certificate_must_be_trusted_and_for_the_links_own_name(
    monkeypatch, issued_to, trusted, works
):
    authority = trustme.CA()
    serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(issued_to).configure_cert(serving)
    if trusted:
        trusting = ssl.create_default_context()
        authority.configure_trust(trusting)
        monkeypatch.setattr(fetch, "_tls", lambda: trusting)
    with Site(serving) as secure:
        url = secure.serve("/a", "secret").replace("127.0.0.1", "localhost")
        if works:
            assert get(url) == b"secret"
        else:
            with pytest.raises(NeedsOwner, match="certificate of localhost"):
                get(url)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_drips_is_cut_off(site, start):
    def drip(handler):
        handler.wfile.write(start)
        for _ in range(600):
            handler.wfile.write(b"x")
            time.sleep(0.05)

    with pytest.raises(TryLater, match="took longer"):
        get(site.serve("/a", drip), seconds=0.3)


def test_a_cut_body_is_not_taken_for_a_page(site):
    with pytest.raises(TryLater):
        get(site.serve("/a", "half", headers={"Content-Length": 100}))


@pytest.mark.parametrize("url", ["http://127.0.0.1:99999/", "http://127.0.0.1:x/", "http://[::1/"])
def test_a_malformed_link_says_so(url):
    with pytest.raises(NeedsOwner, match="not a valid"):
        get(url)
