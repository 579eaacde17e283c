"""The dashboard on a free port, and a visit to it without a browser."""

import json
import multiprocessing
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlencode

from google.protobuf.json_format import MessageToDict
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

# Most of a server's start is imports, so they are made once, and each server is a fork.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "visits",
        "cellwarden_app.cli",
        "cellwarden_app.server",
        "pandas",
        "plotly.graph_objects",
        *(
            f"cellwarden_app.channels.{channel}.views"
            for channel in ("cell", "thermal", "procedure", "signals", "hazards")
        ),
    ]
)

HOSTILE = "<img src=x> **a** [b](www.example.test) $c$ :red[d] :smile: -> e@example.test"
_MARKDOWN = ("body", "label", "help", "caption", "captions", "text", "delta", "content")


def _command(arguments, environment):
    from cellwarden_app.cli import main

    os.environ.update(environment)
    sys.argv = ["cellwarden", *arguments]
    main()


class Server:
    """`cellwarden serve` on a free loopback port. `fresh` starts it in a new interpreter."""

    def __init__(self, workspace, fresh=False):
        self.workspace, self._fresh = workspace, fresh
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        arguments = ["-w", str(self.workspace.folder), "serve", "--port", str(self.port)]
        if self._fresh:
            self.process = subprocess.Popen([sys.executable, "-m", "cellwarden_app", *arguments])
        else:
            self.process = _FORKS.Process(target=_command, args=[arguments, dict(os.environ)])
            self.process.start()
        for _ in range(1200):
            assert self._ended(0.05) is None, "the server ended"
            try:
                with urllib.request.urlopen(f"{self.url}/_stcore/health"):
                    return
            except OSError:
                continue
        raise TimeoutError("the server did not come up")

    def _ended(self, after_s):
        time.sleep(after_s)
        return self.process.poll() if self._fresh else self.process.exitcode

    def kill(self):
        self.process.kill()
        self.process.wait() if self._fresh else self.process.join()

    @contextmanager
    def visit(self, cookies=()):
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in dict(cookies).items())}
        address = f"ws://127.0.0.1:{self.port}/_stcore/stream"
        with connect(address, additional_headers=headers, proxy=None, max_size=None) as line:
            yield Visit(line)


class Visit:
    """Asks for pages over Streamlit's socket, as its script in the browser does."""

    def __init__(self, line):
        self._line = line
        self.elements = []

    def open(self, page, *, fields=(), **query):
        """Fails on a traceback. `fields` are what is typed, by the inputs' labels."""
        asked = BackMsg()
        asked.rerun_script.page_name = page.replace("home", "")
        asked.rerun_script.query_string = urlencode(query)
        for box in self.all("text_input"):
            if box.label in fields:
                asked.rerun_script.widget_states.widgets.add(
                    id=box.id, string_value=fields[box.label]
                )
        self._line.send(asked.SerializeToString())
        while True:
            told = ForwardMsg.FromString(self._line.recv(120))
            if told.HasField("new_session"):
                drawn = {}
            elif told.delta.HasField("new_element"):
                drawn[tuple(told.metadata.delta_path)] = told.delta.new_element
            elif told.delta.add_block.HasField("expandable"):
                label = {"body": told.delta.add_block.expandable.label}
                drawn[tuple(told.metadata.delta_path)] = Element(markdown=label)
            elif told.HasField("script_finished") and not told.script_finished:
                break
        self.elements = [drawn[place] for place in sorted(drawn)]
        assert not self.all("exception"), (page, query)
        return self

    def all(self, kind):
        return [getattr(one, kind) for one in self.elements if one.WhichOneof("type") == kind]

    @property
    def title(self):
        return next(one.body for one in self.all("heading") if one.tag == "h1")

    @property
    def answer(self):
        """The page's opening sentence, as HTML."""
        return next((one.body for one in self.all("html") if 'role="status"' in one.body), "")

    def markup(self):
        """Whatever of `HOSTILE` the browser would not show as text."""
        found = [one.body for one in self.all("html") if "<img src=x>" in one.body]
        found += [one.id for one in self.all("plotly_chart") if "<img" in str(json.loads(one.spec))]
        for element in self.elements:
            kind, fields = element.WhichOneof("type"), MessageToDict(element)
            if kind not in ("text", "code", "html"):
                read = (*_MARKDOWN, *["options"] * (kind == "radio"))
                found += [said for said in _under(read, fields) if "**a**" in said]
        return found

    def tabs(self, page, **query):
        """Opens each tab of the page in turn."""
        groups = self.open(page, **query).all("button_group")
        yield ""
        for group in groups:
            if group.label == "View":
                for option in group.options[1:]:
                    self.open(page, **query, view=option.content)
                    yield option.content


def _under(names, value, wanted=False):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _under(names, inner, name in names)
    elif isinstance(value, list):
        for inner in value:
            yield from _under(names, inner, wanted)
    elif wanted:
        yield str(value)
