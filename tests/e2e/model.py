"""A scripted model on the loopback interface. Each client's module teaches it one API."""

import json
import re
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DUMMY_KEY = "dummy-key-for-the-loopback-mock"


def call(tool, **arguments):
    return {"tool": tool, "input": arguments}


def bash(command):
    return call("Bash", command=command)


def write_file(path, content):
    return call("Write", file_path=str(path), content=content)


def say(text):
    return {"text": text}


def contract_in(heard):
    """Return the id of the latest request in a briefing."""
    return re.findall(r"Contract (cnt_\w+) from", heard)[-1]


class ScriptedModel(ThreadingHTTPServer):
    """Plays one reply for each turn, then answers "ok". A reply may be a function of `heard`."""

    conversation = "messages"

    def __init__(self, replies=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = deque(replies)
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def answer(self, path, request):
        """Return the content type and the body, or None for an unknown path."""
        raise NotImplementedError

    def reply_to(self, request, is_a_turn):
        """A client also asks for other things, such as a title."""
        if not is_a_turn:
            return say("ok")
        self.requests.append(request)
        reply = self.replies.popleft() if self.replies else say("ok")
        return reply(self.heard) if callable(reply) else reply

    @property
    def heard(self):
        """All text in the latest request. The role that carries a hook's words varies."""
        said = self.requests[-1][self.conversation] if self.requests else ""
        return "\n".join(_strings(said))


def as_events(events):
    lines = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return "text/event-stream", "".join(lines)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self.server.answer(self.path.partition("?")[0], json.loads(body or "{}"))
        if answer is None:
            self.send_error(404)
            return
        content_type, text = answer
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
