"""Triage a fleet's logs on Apache Spark.

Each task turns its files into a snapshot, the snapshots are merged in a tree, and the
driver prints logtriage's usual report. The files must have the same paths on the driver
and on every executor.

    spark-submit cmd/spark/triage.py --binary ./logtriage --output report.txt /mnt/logs
"""

import argparse
import bz2
import gzip
import heapq
import lzma
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path
from typing import IO

from pyspark import RDD, SparkContext, SparkFiles

# A task of this size takes seconds: long beside Spark's overhead, and cheap to retry.
TASK_BYTES = 4 << 30
# Twice this many paths fit on any system's command line.
TASK_FILES = 500
# A merge takes in a few MB a snapshot, which a Python worker holds easily.
FAN_IN = 32

EXIT_TROUBLE = 2

# logtriage takes a file for a copy of another from this much text in common.
COPY_BYTES = 1 << 10
READERS: dict[bytes, Callable[[str], BufferedIOBase]] = {
    b"\x1f\x8b": gzip.GzipFile,
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
}

# How each format of the report opens. Only such a file may be replaced by --output.
REPORT_OPENING = re.compile(
    rb'\{"schema":"logtriage\.|# Triage of |(?i:<!doctype html>)(?s:.*)logtriage|[^\n]*\s[\d,]+ records?  '
)
OPENING_BYTES = 1 << 16

# logtriage's flags, by the step that gets them.
WINDOW_FLAGS = ("since", "until")
READ_FLAGS = ("level", "service", "where", "grep", "field", "tz")
REPORT_FLAGS = ("format", "budget", "bucket", "fail-on", "save")
REPORT_SWITCHES = ("json", "all")
SEVERITIES = ("info", "low", "medium", "high", "critical")

Files = list[tuple[str, int]]  # each with its size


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


def opening_of(path: str) -> bytes | str:
    """Return what a file has in common with its copies: how its text starts or, failing that, its name."""
    stem, suffix = os.path.splitext(path)
    if suffix in (".zst", ".zstd", ".lz4"):  # which Python cannot read
        return opening_of(stem) if os.path.isfile(stem) else stem
    if not os.path.isfile(path):
        return path
    try:
        with open(path, "rb") as file:
            text = file.read(COPY_BYTES)
        for magic, reader in READERS.items():
            if text.startswith(magic):
                with reader(path) as unpacked:
                    text = unpacked.read(COPY_BYTES)
                break
    except (OSError, EOFError, lzma.LZMAError, zlib.error):
        return path  # logtriage will name the fault
    return text if len(text) == COPY_BYTES else path


def plan_tasks(files: Sequence[tuple[str, int]], at_least: int) -> list[list[str]]:
    """Deal files into tasks of about equal size, largest first.

    Files that start alike go to one task, as only a scan that has both can tell a copy from its original.
    """
    alike: dict[bytes | str, Files] = {}
    for file in files:
        alike.setdefault(opening_of(file[0]), []).append(file)
    groups = [
        (sum(size for _, size in group[i : i + TASK_FILES]), [path for path, _ in group[i : i + TASK_FILES]])
        for group in alike.values()
        for i in range(0, len(group), TASK_FILES)
    ]
    total = sum(size for size, _ in groups)
    count = max(at_least, math.ceil(total / TASK_BYTES), math.ceil(len(files) / TASK_FILES))
    tasks: list[list[str]] = [[] for _ in range(min(count, len(groups)))]
    loads = [(0, index) for index in range(len(tasks))]
    for size, paths in sorted(groups, key=lambda group: (-group[0], group[1])):
        load, index = heapq.heappop(loads)
        tasks[index] += paths
        if len(tasks[index]) < TASK_FILES:
            heapq.heappush(loads, (load + size + 1, index))
    return [sorted(task) for task in tasks]


def merge_level(snapshots: RDD[tuple[int, bytes]], scanner: Scanner, fan_in: int) -> RDD[tuple[int, bytes]]:
    """Merge each run of fan_in numbered snapshots into one."""
    groups = math.ceil(snapshots.getNumPartitions() / fan_in)
    regrouped = snapshots.map(lambda pair: (pair[0] // fan_in, pair[1]))
    return regrouped.groupByKey(groups).mapValues(scanner.merge)


def list_inputs(inputs: Sequence[str], baseline: Sequence[str]) -> tuple[Files, Files]:
    """Return the files of the inputs, and those of the baseline that are no input."""
    seen: set[tuple[int, int]] = set()
    files = list(list_files(map(os.path.abspath, inputs), seen)) or [(os.path.abspath(inputs[0]), 0)]
    return files, list(list_files(map(os.path.abspath, baseline), seen))


def may_replace(path: str) -> bool:
    """Report whether path is free, empty or an earlier report."""
    if not os.path.isfile(path):
        return not os.path.isdir(path)
    with open(path, "rb") as file:
        opening = file.read(OPENING_BYTES)
    return not opening or REPORT_OPENING.match(opening) is not None


def write_report(command: Sequence[str], snapshots: bytes, path: str | None) -> int:
    """Run the last step. A file at path is replaced only by a whole report, which only its owner can read."""

    def run(output: IO[bytes] | None) -> int:
        return subprocess.run(command, input=snapshots, stdout=output, check=False).returncode

    if path is None:
        return run(None)
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            return run(device)
    path = os.path.realpath(path)
    with tempfile.TemporaryDirectory(dir=os.path.dirname(path)) as scratch:
        with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as draft:
            status = run(draft.file)
        if 0 <= status <= EXIT_TROUBLE and os.path.getsize(draft.name) > 0:
            os.replace(draft.name, path)
    return status


def tally(spark: SparkContext, files: Files, scanner: Scanner, args: argparse.Namespace) -> bytes:
    """Return the snapshots of files, merged down to a few and joined end to end."""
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
    if any(level.lower() not in SEVERITIES for level in vars(args)["fail-on"]):
        parser.error("--fail-on takes one of " + ", ".join(SEVERITIES))
    if args.output and not os.path.isdir(os.path.dirname(os.path.abspath(args.output))):
        parser.error(f"the folder of --output {args.output} does not exist")
    if args.output and not may_replace(args.output):
        parser.error(f"--output would replace {args.output}, which is not a report")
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

    # A mistyped flag should fail now, not after the scan. --fail-on would refuse the empty input.
    trial = subprocess.run(
        [*(flag for flag in report if not flag.startswith("--fail-on=")), *window, *read, "--save=-"],
        input=b"",
        capture_output=True,
        check=False,
    )
    if trial.returncode != 0:
        sys.stderr.buffer.write(trial.stderr)
        return trial.returncode

    files, baseline_files = list_inputs(args.inputs, args.baseline)
    if args.baseline and not baseline_files:
        print("logtriage: the baseline has no file that is not also an input", file=sys.stderr)
        return EXIT_TROUBLE

    with tempfile.TemporaryDirectory() as scratch:
        # Only a running context knows what spark-submit was given: a SparkConf made before it is empty.
        with SparkContext() as spark:
            spark.addFile(args.binary)
            workers = int(spark.getConf().get("spark.task.cpus", "1"))
            scanner = Scanner(os.path.basename(args.binary), workers, read, by)
            snapshots = tally(spark, files, replace(scanner, read_flags=[*window, *read]), args)
            if baseline_files:
                baseline = Path(scratch, "baseline")
                baseline.write_bytes(tally(spark, baseline_files, replace(scanner, merge_flags=[]), args))
                report.append(f"--baseline={baseline}")
        return write_report([*report, "-"], snapshots, args.output)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
