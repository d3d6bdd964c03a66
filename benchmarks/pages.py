"""What a report adds to `evaluate`, and how long a rater waits. The scripted grades are thrown away.

python benchmarks/pages.py MODEL CORPUS
"""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
from product import COMMAND, report, run


def time_report(model: Path, corpus: Path, limit: int, folder: Path) -> None:
    command, page = ["evaluate", model, "--data", corpus, "--limit", limit, "--no-hits"], folder / "report.html"
    seconds = run(*command), run(*command, "--report", page)
    report("evaluate", seconds=seconds[0], seconds_with_report=seconds[1], report_bytes=page.stat().st_size)


def time_rating(model: Path, corpus: Path, folder: Path) -> None:
    out, started, waits = folder / "ratings.jsonl", time.perf_counter(), []
    command = [*COMMAND, "rate", model, "--data", corpus, "--out", out, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))
            report("rate, until the page is up", seconds=time.perf_counter() - started)
            with httpx.Client(base_url=url, trust_env=False) as client:
                for item in client.post("/items", json={"rater": "script"}).json()["items"]:
                    answer = {"rater": "script", "item": item["id"], "question": "quality", "grade": 3}
                    waits.append(1000 * client.post("/answers", json=answer).raise_for_status().elapsed.total_seconds())
        finally:
            server.terminate()
    report("saving an answer", answers=len(waits), median_ms=np.median(waits), slowest_ms=max(waits))
    report("rate --summary", seconds=run("rate", "--out", out, "--summary"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--limit", type=int, default=200, help="pairs to evaluate on")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        time_report(arguments.model, arguments.corpus, arguments.limit, Path(scratch))
        time_rating(arguments.model, arguments.corpus, Path(scratch))
