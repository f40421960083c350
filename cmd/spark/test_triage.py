"""Tests of the Spark job, on a real cluster of two executors bound to loopback.

Run them with `make test-spark`.
"""

import gzip
import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

import triage

HERE = Path(__file__).resolve().parent
RECORDS = 60_000
SHARDS = 10
# By this scan both executors have finished one, so the kill loses results as well as a task.
STALLED_SCAN = 6
# Only there to end a test that hangs.
PATIENCE_SECONDS = 1500

# Stands in for the binary: it numbers the scans of shards, and stalls one of them for good.
WRAPPER = """#!/bin/sh
case "$*" in *shard-*)
    echo "$*" >{scans}.args
    n=1
    while ! mkdir {scans}/$n 2>/dev/null; do n=$((n + 1)); done
    if [ $n = {stalled} ]; then
        echo $$ >{pid}.new && mv {pid}.new {pid}
        exec sleep {patience}
    fi
esac
exec {binary} "$@"
"""


def ancestors(pid: int) -> dict[int, str]:
    """Return the command lines of a process and those above it."""
    found: dict[int, str] = {}
    while pid > 1:
        line = subprocess.check_output(["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)], text=True)
        parent, found[pid] = line.split(maxsplit=1)
        pid = int(parent)
    return found


class PlanTest(unittest.TestCase):
    def test_tasks_are_balanced(self) -> None:
        files = [("a", 1), ("b", 90), ("c", 50), ("d", 40)]
        self.assertEqual(triage.plan_tasks(files, 2), [["a", "b"], ["c", "d"]])

    def test_a_copy_is_in_the_task_of_its_original(self) -> None:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (root / "a").write_bytes(b"a\n" * 2000)
        (root / "a.zst").write_bytes(b"")
        (root / "b").write_bytes(b"b\n" * 2000)
        (root / "c.gz").write_bytes(gzip.compress(b"a\n" * 1000))
        tasks = triage.plan_tasks(list(triage.list_files([str(root)], set())), 4)
        names = [[Path(path).name for path in task] for task in tasks]
        self.assertEqual(names, [["a", "a.zst", "c.gz"], ["b"]])

    def test_no_task_has_too_many_files(self) -> None:
        files = [("huge", 1 << 30)] + [(str(n), 0) for n in range(2 * triage.TASK_FILES - 1)]
        self.assertEqual([len(task) for task in triage.plan_tasks(files, 1)], [triage.TASK_FILES] * 2)

    def test_each_file_is_listed_once_and_no_pipe_is(self) -> None:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (root / "a").write_text("12345")
        (root / "link").symlink_to("a")
        (root / "loop").symlink_to(".")
        (root / "odd").mkdir()
        (root / "odd" / "b").write_text("12")
        os.mkfifo(root / "odd" / "pipe")
        self.assertEqual(
            list(triage.list_files([str(root), str(root / "missing")], set())),
            [(str(root / "a"), 5), (str(root / "odd"), 2), (str(root / "missing"), 0)],
        )

    def test_an_input_is_left_out_of_the_baseline(self) -> None:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (root / "today").write_text("1")
        (root / "yesterday").write_text("12")
        self.assertEqual(
            triage.list_inputs([str(root / "today")], [str(root)]),
            ([(str(root / "today"), 1)], [(str(root / "yesterday"), 2)]),
        )


class OutputTest(unittest.TestCase):
    def setUp(self) -> None:
        self.path = Path(self.enterContext(tempfile.TemporaryDirectory()), "report")

    def test_only_a_report_may_be_replaced(self) -> None:
        sample = HERE / "../../testdata/incident.jsonl"
        self.assertFalse(triage.may_replace(str(sample)))
        binary = self.path.with_name("logtriage")
        subprocess.run(["go", "build", "-o", binary, "../logtriage"], cwd=HERE, check=True)
        for kind in ("text", "markdown", "json", "html"):
            self.path.write_bytes(subprocess.check_output([binary, "--format", kind, sample]))
            self.assertTrue(triage.may_replace(str(self.path)), kind)

    def test_a_failure_keeps_the_earlier_report(self) -> None:
        self.assertEqual(triage.write_report(["cat"], b"good", str(self.path)), 0)
        self.assertEqual(triage.write_report(["false"], b"", str(self.path)), 1)
        self.assertEqual((self.path.read_bytes(), self.path.stat().st_mode & 0o777), (b"good", 0o600))


class ClusterTest(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.binary = self.root / "logtriage"
        subprocess.run(["go", "build", "-o", self.binary, "../logtriage"], cwd=HERE, check=True)

        self.logs = self.root / "logs"
        self.logs.mkdir()
        generate = ["go", "run", "../../bench/genlog", "--scenario", "defining", "--records", str(RECORDS)]
        lines = subprocess.check_output(generate, cwd=HERE, stderr=subprocess.DEVNULL).splitlines(keepends=True)
        for n in range(SHARDS):
            (self.logs / f"shard-{n}.jsonl").write_bytes(b"".join(lines[n::SHARDS]))
        (self.logs / "shard-0.core").write_bytes(bytes(range(256)))

        self.scans, self.pid_file, self.wrapper = self.root / "scans", self.root / "pid", self.root / "wrapper"
        self.scans.mkdir()
        paths = {"scans": self.scans, "pid": self.pid_file, "binary": self.binary}
        quoted = {name: shlex.quote(str(path)) for name, path in paths.items()}
        self.wrapper.write_text(WRAPPER.format(stalled=STALLED_SCAN, patience=PATIENCE_SECONDS, **quoted))
        self.wrapper.chmod(0o755)

    def submit(self, *args: str) -> subprocess.Popen[bytes]:
        command = ["spark-submit", "--master", "local-cluster[2,2,1024]", "--conf", "spark.ui.enabled=false"]
        command += ["--conf", "spark.task.cpus=2", "--name", "nightly-triage"]
        command += [str(HERE / "triage.py"), "--binary", str(self.wrapper), *args]
        loopback = {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_HOSTNAME": "127.0.0.1"}
        with open(self.root / "log", "wb") as log:
            job = subprocess.Popen(
                command, cwd=self.root, env=os.environ | loopback, stdout=log, stderr=log, process_group=0
            )
        self.addCleanup(self.end, job)
        return job

    def end(self, job: subprocess.Popen[bytes]) -> None:
        if job.poll() is None:
            os.killpg(job.pid, signal.SIGKILL)
            job.wait()

    def spark_log(self) -> str:
        return (self.root / "log").read_text(errors="replace")

    def kill_stalled_executor(self, job: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.pid_file.exists():
            if job.poll() is not None or time.monotonic() > deadline:
                self.fail("no scan stalled:\n" + self.spark_log())
            time.sleep(0.1)
        stalled = int(self.pid_file.read_text())
        above = ancestors(stalled)
        self.assertIn(job.pid, above)
        executor = next(pid for pid, line in above.items() if "CoarseGrainedExecutorBackend" in line)
        os.kill(executor, signal.SIGKILL)
        os.kill(stalled, signal.SIGKILL)

    def test_result_equals_one_scan_though_an_executor_is_killed(self) -> None:
        flags = ["--json", "--all", "--by", "tenant", str(self.logs)]
        job = self.submit("--tasks", str(SHARDS), "--fan-in", "3", "--output", "report", *flags)
        self.kill_stalled_executor(job)
        self.assertEqual(job.wait(PATIENCE_SECONDS), triage.EXIT_TROUBLE, self.spark_log())

        self.assertIn("--workers=2 ", self.scans.with_suffix(".args").read_text())
        self.assertIn("Submitted application: nightly-triage", self.spark_log())
        self.assertIn("Lost executor", self.spark_log())
        self.assertGreater(len(list(self.scans.iterdir())), SHARDS, "no task was retried")
        self.assertIn(f"logtriage: {self.logs / 'shard-0.core'}: binary file", self.spark_log())

        alone = subprocess.run([str(self.binary), "--verify=false", *flags], capture_output=True, check=False)
        merged: dict[str, Any] = json.loads((self.root / "report").read_bytes())
        self.assertEqual(merged["input"]["records"], RECORDS)
        expected: dict[str, Any] = json.loads(alone.stdout)
        expected.pop("rechecked", None)  # snapshots have no lines to read again
        self.assertEqual(merged, expected)
