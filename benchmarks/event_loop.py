"""How long the event loop is blocked with 200 conversations on Valkey, and the store stalled.

The conversations use the support example's reminders, through `session.aio` and through a real
Pydantic AI agent. The model is scripted, and takes a while to answer. A block is how late a timer
of one millisecond goes off. That includes any wait for the interpreter's lock, for a queue of other
callbacks, and for Python's garbage collector, which stops every thread. The last two grow with the
framework's own work, so the table also gives the figures without them.
"""

import asyncio
import gc
import random
import shutil
import time
from pathlib import Path
from unittest import mock

import redis.asyncio
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

import cuecard
from cuecard.hosts.pydantic_ai import Cuecard
from tests.servers import Valkey

REMINDERS = Path(__file__).parent.parent / "examples/support_agent/reminders"
CONVERSATIONS = 200
TURNS = 2  # each has one lookup of a VIP, and so one cue
MODEL_SECONDS = (2, 6)
STALL_AFTER_SECONDS, STALL_SECONDS = 6, 1
TICK_SECONDS = 0.001


class Model:
    """How long it takes to answer."""

    seconds = (0, 0)

    async def think(self):
        await asyncio.sleep(random.uniform(*self.seconds))


class Watch:
    """Times the loop's callbacks, and the garbage collector."""

    def __init__(self):
        self.collecting = 0.0  # seconds in all
        self.longest_callback = 0.0
        self.blocks = []
        self.blocks_without_collections = []

    async def during(self, serving):
        run = asyncio.Handle._run
        gc.callbacks.append(self._on_collection)
        with mock.patch.object(asyncio.Handle, "_run", lambda handle: self._time(run, handle)):
            while not serving.done():
                start, collecting = time.perf_counter(), self.collecting
                await asyncio.sleep(TICK_SECONDS)
                block = time.perf_counter() - start - TICK_SECONDS
                self.blocks.append(block)
                self.blocks_without_collections.append(block - (self.collecting - collecting))
        gc.callbacks.remove(self._on_collection)

    def _on_collection(self, phase, info):
        if phase == "start":
            self._collection_began = time.perf_counter()
        else:
            self.collecting += time.perf_counter() - self._collection_began

    def _time(self, run, handle):
        start, collecting = time.perf_counter(), self.collecting
        run(handle)
        taken = time.perf_counter() - start - (self.collecting - collecting)
        self.longest_callback = max(self.longest_callback, taken)


async def lookup_order(order: int):
    return {"order": order, "customer": {"name": "Ada", "vip": True}}


def own_loop(engine, think):
    async def converse(name):
        session = engine.session(name).aio if engine else None
        for turn in range(TURNS):
            if session:
                await session.prompt(f"Order {turn}?")
            await think()
            if session:
                await session.before_tool("lookup_order", {"order": turn})
                await session.after_tool("lookup_order", {"order": turn}, await lookup_order(turn))
            await think()
            if session:
                await session.stop("It is on its way.")

    return converse


def pydantic_ai(engine, think):
    async def model(messages, info):
        await think()
        earlier = sum(isinstance(message, ModelResponse) for message in messages)
        if earlier % 2:
            return ModelResponse([TextPart("It is on its way.")])
        return ModelResponse([ToolCallPart("lookup_order", {"order": earlier})])

    capabilities = [Cuecard(engine)] if engine else []
    agent = Agent(FunctionModel(model), tools=[lookup_order], capabilities=capabilities)

    async def converse(name):
        history = []
        for turn in range(TURNS):
            result = await agent.run(
                f"Order {turn}?", message_history=history, conversation_id=name
            )
            history = result.all_messages()

    return converse


async def stall(url):
    async with redis.asyncio.Redis.from_url(url) as client:
        await client.ping()
        await asyncio.sleep(STALL_AFTER_SECONDS)
        await client.client_pause(STALL_SECONDS * 1000)


async def watch_serving(host, engine, url):
    model, watch = Model(), Watch()
    converse = host(engine, model.think)

    async def customer(number):
        await model.think()
        await converse(f"chat {number}")

    await converse("first")  # what is imported on first use is not what is measured
    model.seconds = MODEL_SECONDS
    gc.collect()
    gc.freeze()  # or else a full collection walks every imported module, with or without cuecard
    serving = asyncio.gather(stall(url), *map(customer, range(CONVERSATIONS)))
    await asyncio.sleep(0.1)  # making the tasks is the benchmark's own work
    await watch.during(serving)
    await serving
    return watch


def row(host, url, with_cuecard):
    random.seed(0)
    cues, engine = [], None
    if with_cuecard:
        options = {"store": url, "namespace": host.__name__, "log": lambda record: None}
        engine = cuecard.Engine(REMINDERS, service=True, on_cue=cues.append, **options)
    watch = asyncio.run(watch_serving(host, engine, url))
    blocks = sorted(watch.blocks)
    percentile = blocks[len(blocks) * 99 // 100]
    times = blocks[-1], max(watch.blocks_without_collections), watch.longest_callback, percentile
    figures = (f"{seconds * 1000:.1f}" for seconds in times)
    vips = sum(cue.name == "vip" and cue.session != "first" for cue in cues)
    delivered = f"{vips} of {CONVERSATIONS * TURNS}" if with_cuecard else ""
    return host.__name__, "yes" if with_cuecard else "no", *figures, delivered


def run(scratch, args):
    yield (
        "Host",
        "cuecard",
        "Longest block (ms)",
        "Without garbage collection (ms)",
        "Longest single callback (ms)",
        "99th percentile (ms)",
        "Cues delivered",
    )
    if not (program := shutil.which("valkey-server") or shutil.which("redis-server")):
        yield "needs valkey-server or redis-server on PATH", "", "", "", "", "", ""
        return
    server = Valkey(program, scratch)
    server.start()
    try:
        for host in (own_loop, pydantic_ai):
            for with_cuecard in (False, True):
                yield row(host, server.url, with_cuecard)
    finally:
        server.stop()
