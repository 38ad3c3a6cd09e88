"""A bounded load on the HTTP API, over loopback. Every reply is compared with the library's own answer."""

import http.client
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import plausibly
from benchmarks.harness import Row, duration
from plausibly.examples import example

CLIENTS, REQUESTS = 32, 10_000
Case = dict[str, float]


@contextmanager
def _served(text: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        rules = Path(folder, "base.rules")
        rules.write_text(text, encoding="utf-8")
        command = [sys.executable, "-m", "plausibly", "serve", str(rules), "--read-only", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                yield urlsplit(server.stdout.readline().strip()).netloc
            finally:
                server.terminate()


def _client(address: str, cases: list[Case]) -> list[tuple[float, int, bytes]]:
    """Seconds, status and body of each reply, on one connection."""
    replies = []
    with closing(http.client.HTTPConnection(address, timeout=60)) as connection:
        for case in cases:
            body, start = json.dumps({"answers": case}).encode(), time.perf_counter()
            connection.request("POST", "/api/run", body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            content = reply.read()
            replies.append((time.perf_counter() - start, reply.status, content))
    return replies


def _load(address: str, cases: list[Case], clients: int) -> tuple[float, list[tuple[Case, float, int, bytes]]]:
    shares = [cases[client::clients] for client in range(clients)]
    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        replies = list(pool.map(_client, [address] * clients, shares))
    seconds = time.perf_counter() - start
    pairs = (pair for share, own in zip(shares, replies, strict=True) for pair in zip(share, own, strict=True))
    return seconds, [(case, *reply) for case, reply in pairs]


def measure() -> list[Row]:
    base, chance = plausibly.parse(example("ore-prospect").text), random.Random(0)
    graded = [name for name, found in base.inputs.items() if found.kind == "claim" and found.scale.graded]
    cases = [{name: chance.random() for name in chance.sample(graded, 8)} for _ in range(REQUESTS)]
    with _served(base.text) as address:
        _load(address, cases[: 4 * CLIENTS], CLIENTS)
        _, alone = _load(address, cases[:300], 1)
        seconds, replies = _load(address, cases, CLIENTS)

    errors = sum(status != 200 for _, _, status, _ in replies)
    wrong = sum(
        status == 200 and json.loads(body)["conclusions"] != base.run(case, given=False).to_json()["conclusions"]
        for case, _, status, body in replies
    )
    waits = statistics.quantiles([wait for _, wait, _, _ in replies], n=100)
    rules = len(base.plan.network.links)
    return [
        Row(
            f"POST /api/run on {rules} rules: {CLIENTS} clients, {len(replies):,} requests",
            f"{len(replies) / seconds:,.0f} a second; median {duration(waits[49])}, 99% within {duration(waits[98])}",
            target="right answers, no errors",
            result=f"{wrong} wrong, {errors} errors",
            met=not (wrong or errors),
        ),
        Row("The same, one client: median wait", duration(statistics.median(wait for _, wait, _, _ in alone))),
    ]
