"""A message as the Messages API streams it."""

import json

_PIECE = 24  # characters in one delta
_FILLED_IN = {
    "text": {"text": ""},
    "thinking": {"thinking": "", "signature": ""},
    "tool_use": {"input": {}},
    "server_tool_use": {"input": {}},
}

PING = {"type": "ping"}
OVERLOAD = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


def events_of(message):
    """The true count of output tokens comes only at the end."""
    opening = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    yield PING
    for index, block in enumerate(message["content"]):
        empty = block | _FILLED_IN.get(block["type"], {})
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for delta in _deltas(block):
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}


def send(handler, events):
    """In chunks, so that a client can tell a broken connection, which None stands for."""
    handler.protocol_version = "HTTP/1.1"
    handler.send_response(200)
    handler.send_header("Content-Type", "text/event-stream; charset=utf-8")
    handler.send_header("Transfer-Encoding", "chunked")
    handler.send_header("Connection", "close")
    handler.end_headers()
    for event in events:
        if event is None:
            return
        chunk = f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
        handler.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
    handler.wfile.write(b"0\r\n\r\n")


def _deltas(block):
    if block["type"] == "text":
        return [{"type": "text_delta", "text": one} for one in _pieces(block["text"])]
    if block["type"] == "thinking":
        thought = [{"type": "thinking_delta", "thinking": x} for x in _pieces(block["thinking"])]
        return [*thought, {"type": "signature_delta", "signature": block["signature"]}]
    if "input" in block:
        pieces = ["", *_pieces(json.dumps(block["input"]))]
        return [{"type": "input_json_delta", "partial_json": one} for one in pieces]
    return []


def _pieces(text):
    size = max(_PIECE, len(text) // 20)
    return [text[at : at + size] for at in range(0, len(text), size)]
