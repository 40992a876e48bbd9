"""People at the dashboard, played without browsers. Ten browsers on one machine would measure the browsers."""

import asyncio
import json
import random
import time
from urllib.parse import urlencode
from uuid import uuid4

import httpx
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

PAUSE_S = (3, 9)  # between one person's steps
VIEWER_STEPS = 4
VISITS = ("", "cross_case", "cross_case", "causes", "diagnosis", "inspector", "inspector", "label")


class Visitor:
    def __init__(self, socket, name):
        self.socket, self.name, self.cached = socket, name, {}
        self.page = self.query = self.viewer = self.have = None

    async def open(self, page, **parameters):
        """The seconds until the server has sent the whole page."""
        self.page, self.query, self.viewer, self.have = page, urlencode(parameters), None, {}
        seconds = await self._ask(BackMsg())
        return seconds + (await self.tell_viewer() if self.viewer else 0)

    async def tell_viewer(self, **message):
        start, (host, port) = time.perf_counter(), self.socket.remote_address[:2]
        message |= {"view": self.viewer["view"], "have": self.have}
        answer = await asyncio.to_thread(_post, f"http://{host}:{port}/{self.viewer['url']}", message)
        assert not answer["trouble"], answer["trouble"]
        assert not any(answer["handled"].values()), answer["handled"]
        self.have |= {part: answer[part]["signature"] for part in ("scene", "log", "probe") if part in answer}
        return time.perf_counter() - start

    async def _ask(self, request):
        state, start = request.rerun_script, time.perf_counter()
        state.page_name, state.query_string = self.page, self.query
        state.cached_message_hashes.extend(self.cached)
        await self.socket.send(request.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await self.socket.recv())
            if reply.metadata.cacheable:
                self.cached[reply.hash] = None
            if reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            self._read(reply.delta)
            if reply.HasField("script_finished") and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return time.perf_counter() - start

    def _read(self, delta):
        element = delta.new_element
        assert not element.HasField("exception"), f"{self.page} failed: {element.exception.message}"
        assert not (element.HasField("alert") and element.alert.format == element.alert.ERROR), element.alert.body
        if element.bidi_component.component_name == "log":
            self.viewer = json.loads(element.bidi_component.json or element.bidi_component.mixed.json)


def _post(url, message):
    return httpx.post(url, json=message, trust_env=False, verify=False, timeout=None).json()


def connected(server):
    address = f"127.0.0.1:{server.port}"
    options = {"origin": f"http://{address}", "subprotocols": ["streamlit"], "max_size": None, "proxy": None}
    return connect(f"ws://{address}/_stcore/stream", compression=None, **options)


async def work(server, cases, seed, seconds):
    """Opens pages at random and, in a log, scrolls and tags or labels. Returns each step with its seconds."""
    draw, end, waits = random.Random(seed), time.monotonic() + seconds, []
    async with connected(server) as socket:
        visitor = Visitor(socket, f"Simulated {seed}")
        while time.monotonic() < end:
            await asyncio.sleep(draw.uniform(*PAUSE_S))
            page, case = draw.choice(VISITS), draw.choice(cases)
            parameters = {"case": case.name, "source": "sonic"}
            if page == "inspector" and draw.random() < 0.5:
                parameters["model"] = f"on {draw.choice(cases).name}"
            waits.append((f"open {page or 'overview'}", await visitor.open(page, **parameters)))
            if visitor.viewer:
                waits += await _use_viewer(visitor, case, draw)
    return waits


async def _use_viewer(visitor, case, draw):
    waits, wants = [], {}
    for step in range(VIEWER_STEPS):
        # A browser reads again whenever a colleague has stored something. Here that is once in every pause.
        pause_s = draw.uniform(*PAUSE_S)
        await asyncio.sleep(pause_s / 2)
        await visitor.tell_viewer(**wants)
        await asyncio.sleep(pause_s / 2)
        top_m = round(draw.uniform(case.top_m, case.bottom_m - 60))
        if step % 2 == 0:
            wants = {"log": {"top_m": top_m, "bottom_m": top_m + 60, "pixel_m": 0.12}}
            waits.append(("scroll", await visitor.tell_viewer(**wants)))
            continue
        label = {"op": "label", "source": "sonic", "label": 3, "scale": "five"}
        edit = label if visitor.page == "label" else {"op": "tag", "cause": "channel", "note": ""}
        edit |= {
            "case_id": case.id,
            "on_page": visitor.page,
            "place": {},
            "top_m": top_m,
            "bottom_m": top_m + 5,
            "author": visitor.name,
            "shifts_m": {},
            "token": uuid4().hex,
        }
        waits.append((edit["op"], await visitor.tell_viewer(**wants, outbox=[edit])))
    return waits
