"""Triage a fleet's logs on Apache Spark.

Each task turns its files into a snapshot, the snapshots are merged in a tree, and the
driver prints logtriage's usual report. The files must have the same paths on the driver
and on every executor.

    spark-submit cmd/spark/triage.py --binary ./logtriage --output report.txt /mnt/logs
"""

import argparse
import contextlib
import heapq
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pyspark import RDD, SparkConf, SparkContext, SparkFiles

# A task of this size takes seconds: long beside Spark's overhead, and cheap to retry.
TASK_BYTES = 4 << 30
# This many paths fit on any system's command line.
TASK_FILES = 500
# A merge takes in a few MB a snapshot, which a Python worker holds easily.
FAN_IN = 32

EXIT_TROUBLE = 2

# logtriage's flags, by the step that gets them.
WINDOW_FLAGS = ("since", "until")
READ_FLAGS = ("level", "service", "where", "grep", "field", "tz")
REPORT_FLAGS = ("format", "budget", "bucket", "fail-on", "save")
REPORT_SWITCHES = ("json", "all")


@dataclass(frozen=True)
class Scanner:
    """Runs the shipped binary on an executor."""

    binary: str  # its name among the job's files
    workers: int
    read_flags: Sequence[str]
    merge_flags: Sequence[str]

    def scan(self, paths: Sequence[str]) -> bytes:
        return self._snapshot([*self.read_flags, *self.merge_flags, "--", *paths], b"")

    def merge(self, snapshots: Iterable[bytes]) -> bytes:
        return self._snapshot([*self.merge_flags, "-"], b"".join(snapshots))

    def _snapshot(self, args: Sequence[str], stdin: bytes) -> bytes:
        # Paths are the same on every machine, so evidence needs no label.
        command = [SparkFiles.get(self.binary), "--save=-", "--label=", f"--workers={self.workers}"]
        done = subprocess.run([*command, *args], input=stdin, capture_output=True, check=False)
        # A file that cannot be read is named inside the snapshot. Any other failure is Spark's
        # to retry, and it keeps the result of only one attempt.
        if done.returncode not in (0, EXIT_TROUBLE) or not done.stdout:
            reason = done.stderr.decode(errors="replace")
            raise RuntimeError(f"logtriage ended with status {done.returncode}: {reason}")
        return done.stdout


def list_files(paths: Iterable[str], seen: set[tuple[int, int]]) -> Iterator[tuple[str, int]]:
    """Yield each file below paths once, with its size, in logtriage's order.

    What cannot be listed is yielded as it is, for logtriage to name. So is a directory that
    holds a pipe or a device, which logtriage skips there but would wait on if it were named.
    """
    for path in paths:
        try:
            info = os.stat(path)
            if (info.st_dev, info.st_ino) in seen:
                continue
            seen.add((info.st_dev, info.st_ino))
            if not os.path.isdir(path):
                yield path, info.st_size
                continue
            entries = [os.path.join(path, name) for name in sorted(os.listdir(path))]
        except OSError:
            yield path, 0
            continue
        below = list(list_files(entries, seen))
        if any(is_special(entry) for entry in entries):
            yield path, sum(size for _, size in below)
        else:
            yield from below


def is_special(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def plan_tasks(files: Sequence[tuple[str, int]], at_least: int) -> list[list[str]]:
    """Deal files into tasks of about equal size, largest first."""
    total = sum(size for _, size in files)
    count = max(at_least, math.ceil(total / TASK_BYTES), math.ceil(len(files) / TASK_FILES))
    tasks: list[list[str]] = [[] for _ in range(min(count, len(files)))]
    loads = [(0, index) for index in range(len(tasks))]
    for path, size in sorted(files, key=lambda file: (-file[1], file[0])):
        load, index = heapq.heappop(loads)
        tasks[index].append(path)
        if len(tasks[index]) < TASK_FILES:
            heapq.heappush(loads, (load + size + 1, index))
    return [sorted(task) for task in tasks]


def merge_level(snapshots: RDD[tuple[int, bytes]], scanner: Scanner, fan_in: int) -> RDD[tuple[int, bytes]]:
    """Merge each run of fan_in numbered snapshots into one."""
    groups = math.ceil(snapshots.getNumPartitions() / fan_in)
    regrouped = snapshots.map(lambda pair: (pair[0] // fan_in, pair[1]))
    return regrouped.groupByKey(groups).mapValues(scanner.merge)


def tally(spark: SparkContext, paths: Sequence[str], scanner: Scanner, args: argparse.Namespace) -> bytes:
    """Return the snapshots of paths, merged down to a few and joined end to end."""
    absolute = [os.path.abspath(path) for path in paths]
    files = list(list_files(absolute, set())) or [(absolute[0], 0)]
    tasks = plan_tasks(files, args.tasks or spark.defaultParallelism)
    snapshots = spark.parallelize(list(enumerate(tasks)), len(tasks)).mapValues(scanner.scan)
    while snapshots.getNumPartitions() > args.fan_in:
        snapshots = merge_level(snapshots, scanner, args.fan_in)
    return b"".join(snapshot for _, snapshot in sorted(snapshots.collect()))


def passed_on(args: argparse.Namespace, names: Iterable[str]) -> list[str]:
    return [f"--{name}={value}" for name in names for value in vars(args)[name]]


def parse_args(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a file, directory or snapshot")
    parser.add_argument("--binary", default="logtriage", help="the logtriage to ship (default: from PATH)")
    parser.add_argument(
        "--output", help="write the report to this file: spark-submit mixes warnings into standard output"
    )
    parser.add_argument("--tasks", type=int, default=0, help="scan in at least this many tasks")
    parser.add_argument("--fan-in", type=int, default=FAN_IN, help="snapshots that one merge takes")
    shared = parser.add_argument_group("as for logtriage scan")
    for name in (*WINDOW_FLAGS, *READ_FLAGS, "by", "baseline", *REPORT_FLAGS):
        shared.add_argument(f"--{name}", dest=name, action="append", default=[], metavar="VALUE")
    for name in REPORT_SWITCHES:
        shared.add_argument(f"--{name}", action="store_true")

    args = parser.parse_intermixed_args(argv)
    if args.fan_in < 2 or args.tasks < 0:
        parser.error("--fan-in must be 2 or more, and --tasks cannot be negative")
    if not all(re.match(r"\d{4}[-/]|@", time) for time in args.since + args.until):
        parser.error("--since and --until need a date: each task would read 30m or 02:30 by its own clock")
    binary = shutil.which(args.binary)
    if binary is None:
        parser.error(f"cannot find the program {args.binary}: name it with --binary")
    args.binary = os.path.abspath(binary)
    return args


def main(argv: Sequence[str]) -> int:
    args = parse_args(argv)
    by, window, read = passed_on(args, ["by"]), passed_on(args, WINDOW_FLAGS), passed_on(args, READ_FLAGS)
    report = [args.binary, *by, *passed_on(args, REPORT_FLAGS)]
    report += [f"--{name}" for name in REPORT_SWITCHES if vars(args)[name]]

    # A mistyped flag should fail now, not after the scan.
    trial = subprocess.run(
        [*report, *window, *read, "--save=-"], input=b"", stdout=subprocess.DEVNULL, check=False
    )
    if trial.returncode != 0:
        return trial.returncode

    conf = SparkConf().setIfMissing("spark.app.name", "logtriage")
    with (
        open(args.output, "wb") if args.output else contextlib.nullcontext() as output,
        tempfile.TemporaryDirectory() as scratch,
    ):
        with SparkContext(conf=conf) as spark:
            spark.addFile(args.binary)
            workers = int(conf.get("spark.task.cpus", "1"))
            scanner = Scanner(os.path.basename(args.binary), workers, read, by)
            snapshots = tally(spark, args.inputs, replace(scanner, read_flags=[*window, *read]), args)
            if args.baseline:
                baseline = Path(scratch, "baseline")
                baseline.write_bytes(tally(spark, args.baseline, replace(scanner, merge_flags=[]), args))
                report.append(f"--baseline={baseline}")
        return subprocess.run([*report, "-"], input=snapshots, stdout=output, check=False).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
