"""The time and memory of one whole command: `python -m benchmarks.start_up ARGUMENTS...`.

A process of its own, because a child's peak memory starts from its parent's.
"""

import json
import resource
import statistics
import subprocess
import sys
import time

RUNS = 5

if __name__ == "__main__":
    seconds = []
    for _ in range(RUNS):
        started = time.perf_counter()
        command = [sys.executable, "-m", "otherwords", *sys.argv[1:]]
        subprocess.run(command, check=True, capture_output=True)
        seconds.append(time.perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    print(json.dumps({"seconds": statistics.median(seconds), "peak_gb": peak_bytes / 1e9}))
