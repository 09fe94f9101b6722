"""A web site on loopback."""

import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROSE = (
    "Healthy soil holds water like a sponge and feeds roots through the dry weeks of summer.",
    "Earthworms open tunnels that let air and rain reach deep into the soil below the bed.",
    "A layer of mulch keeps the soil cool, slows weeds and breaks down into food for worms.",
    "Digging too often destroys the fungal threads that carry nutrients from plant to plant.",
    "Cover crops such as clover protect bare ground in winter and add nitrogen when cut.",
    "A simple jar test shows how much sand, silt and clay a handful of garden soil holds.",
    "Compost improves both heavy clay and loose sand, so it is the safest thing to add.",
    "Most vegetables grow best when the soil is slightly acid and never left waterlogged.",
)


def article(title="Soil primer", extra="", head="", prose=PROSE):
    first, rest = prose[: len(prose) // 2], prose[len(prose) // 2 :]
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>"
        '<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
        f"<article><h1>{title}</h1>{''.join(f'<p>{line}</p>' for line in first)}{extra}"
        f"{''.join(f'<p>{line}</p>' for line in rest)}</article>"
        "<footer>All rights reserved.</footer></body></html>"
    )


@dataclass
class Reply:
    body: bytes | str = b""
    type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)

    def __call__(self, handler):
        body = self.body.encode() if isinstance(self.body, str) else self.body
        handler.send_response(self.status)
        headers = {"Content-Type": self.type, "Content-Length": len(body)} | self.headers
        for name, value in headers.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body)


class Site(ThreadingHTTPServer):
    """`routes` maps a path to a Reply, or to any function of the request's handler."""

    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.base = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.routes = {}
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, body=None, *args, **kwargs):
        body = article() if body is None else body
        self.routes[path] = body if callable(body) else Reply(body, *args, **kwargs)
        return self.base + path

    def redirect(self, path, to):
        return self.serve(path, "", status=302, headers={"Location": to})

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.routes.get(self.path.partition("?")[0], Reply("Gone", status=404))(self)

    do_POST = do_PUT = do_GET

    def log_message(self, *details):
        pass
