"""Ratings a second through the real server, with simulated raters who never pause.

python -m benchmarks.rating_speed [--postgresql] [CASE ...]

Each rating is two requests, next and submit, and each commits durably.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any

import numpy as np

from benchmarks.harness import PROGRAM, Installation, real_data, temporary_installation

RATERS, WARM_UP_SECONDS = 16, 2
ANSWERS = {"content_pass": True, "audio_quality": 4, "human_likeness": 3, "appropriateness": 5}
CASES = {
    "fresh": "--clips 100000",
    "million": "--clips 1000000",
    "nearly-done": "--clips 100000 --done 0.95",
    # Each of the sixteen has rated 10,000.
    "veterans": f"--clips 100000 --done 0.534 --raters {RATERS}",
    # The first has rated 10,000 that nobody else has, so that no started clip is left for them.
    "far-ahead": "--clips 100000 --alone 10000",
    "gold": "--clips 100000 --gold",
    "busy": "--clips 100000",
}


class Client:
    def __init__(self, address: str, token: str) -> None:
        self.connection = HTTPConnection(address.removeprefix("http://"))
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}

    def call(self, method: str, path: str, body: Any, status: int) -> bytes:
        self.connection.request(method, path, body and json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        content = response.read()
        if response.status != status:
            raise SystemExit(f"{path} answered {response.status}: {content[:200]!r}")
        return content

    def rate(self, *, audio: bool) -> float:
        started = time.perf_counter()
        clip = json.loads(self.call("POST", "/api/v1/batches/big/next/", None, 200))
        if audio:
            self.call("GET", clip["audio_url"], None, 200)
        rating = {"answers": ANSWERS, "listened": clip["duration"]}
        self.call("POST", f"/api/v1/assignments/{clip['id']}/rating/", rating, 201)
        return time.perf_counter() - started


def load(address: str, tokens: Sequence[str], seconds: float, *, audio: bool = False) -> str:
    begin = time.perf_counter() + WARM_UP_SECONDS

    def work(token: str) -> list[float]:
        client, times = Client(address, token), []
        with closing(client.connection):
            while (started := time.perf_counter()) < begin + seconds:
                taken = client.rate(audio=audio)
                times += [taken] * (started >= begin)
        return times

    with ThreadPoolExecutor(len(tokens)) as pool:
        times = np.concatenate(list(pool.map(work, tokens))) * 1000
    rate = len(times) / (time.perf_counter() - begin)
    median, high = np.percentile(times, [50, 95])
    return (
        f"{rate:4.0f} a second; median {median:.0f} ms, 95th percentile {high:.0f} ms, "
        f"slowest {times.max():.0f} ms"
    )


@contextmanager
def running(evalbench: Installation, *arguments: object) -> Iterator[None]:
    """A command at the priority that `serve` gives its workers. It must outlast the block."""
    command = ["nice", "-n", "5", *PROGRAM, *map(str, arguments), "--verbosity", "0"]
    with subprocess.Popen(command, env=evalbench.environment, stdout=subprocess.DEVNULL) as process:
        time.sleep(5)
        yield
        if process.poll() is not None:
            raise SystemExit(f"{arguments[0]} ended before the measurement did.")
        if arguments[0] == "train_judge":
            process.terminate()


def while_busy(evalbench: Installation, address: str, tokens: list[str], seconds: float) -> None:
    """Beside an import of speechocean762, and then beside a probe's training on it."""
    data, batch = real_data("speechocean"), ("--batch", "speech")
    evalbench.run("add_rubric", real_data("rubrics/read-speech.yaml"))
    with running(evalbench, "import_clips", data / "clips.csv", *batch, "--rubric", "read-speech"):
        print(f"  importing, 1 rater:   {load(address, tokens[:1], seconds)}")
        print(f"  importing, {RATERS} raters: {load(address, tokens, seconds)}")
    evalbench.run("import_ratings", data / "ratings.csv", *batch, "--anonymous-raters")
    evalbench.run("create_release", "speech", *batch)
    with running(evalbench, "train_judge", "j", "--release", "speech", "--kind", "probe"):
        time.sleep(10)
        print(f"  training, 1 rater:    {load(address, tokens[:1], seconds)}")
        print(f"  training, {RATERS} raters:  {load(address, tokens, seconds)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    for case in options.cases or CASES:
        with temporary_installation(postgresql=options.postgresql) as evalbench:
            tokens = evalbench.fill(*CASES[case].split())[:RATERS]
            os.sync()
            with tempfile.TemporaryFile() as log, evalbench.serving(log) as address:
                print(case, flush=True)
                if case == "busy":
                    while_busy(evalbench, address, tokens, options.seconds)
                    continue
                # Time for the workers to start and fall idle.
                time.sleep(3)
                print(f"  1 rater:   {load(address, tokens[:1], options.seconds / 2)}")
                print(f"  {RATERS} raters: {load(address, tokens, options.seconds)}")
                if case == "fresh":
                    print(f"  with audio: {load(address, tokens, options.seconds, audio=True)}")


if __name__ == "__main__":
    main()
