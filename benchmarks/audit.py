"""Times `leakguard audit` on logs of provider bodies: python benchmarks/audit.py [MEGABYTES...]"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from common import print_header, print_row, provider_bodies


def write_log(path, megabytes, as_array):
    lines = cycle([json.dumps(body) for body in provider_bodies()])
    with path.open("w") as file:
        file.write("[" * as_array + next(lines))
        while file.tell() < megabytes * 1e6:
            file.write("".join("," * as_array + "\n" + next(lines) for _ in range(100)))
        file.write("]" * as_array)


def audit(path, *options):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "leakguard", "audit", path, *options], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) < 2
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(sizes):
    print_header("log", "json.loads, s", "audit, s", "ratio", "peak MB")
    for megabytes in sizes:
        with tempfile.TemporaryDirectory() as folder:
            lines, array = Path(folder, "log.jsonl"), Path(folder, "log.json")
            write_log(lines, megabytes, False)
            write_log(array, megabytes, True)
            start = time.perf_counter()
            with lines.open() as file:
                for line in file:
                    json.loads(line)
            base = time.perf_counter() - start
            for name, arguments in (
                ("lines", [lines]),
                ("one array", [array]),
                ("lines, --jobs 2", [lines, "--jobs=2"]),
            ):
                seconds, peak = audit(*arguments)
                print_row(f"{megabytes} MB, {name}", base, seconds, seconds / base, peak)


if __name__ == "__main__":
    measure(map(int, sys.argv[1:] or ["100"]))
