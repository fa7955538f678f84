import csv
import io
import json
import os
import signal
import subprocess
import threading
import time

import pytest
from helpers import COMMAND, QUESTIONED, SAMPLES, manifest, references, scribe

import scribe_cli
from scribe_cli.results import record

PAGES = references(*range(1, 17))


@pytest.fixture(scope="module")
def arguments(profile):
    return ["verify", *map(str, PAGES), "--hands", str(profile), "--claim", "A", "--no-sidecars"]


@pytest.fixture(scope="module")
def whole(arguments):
    return scribe(*arguments, "--format", "jsonl", "--jobs", "1").stdout


def test_cores_and_shards_give_the_same_in_order(arguments, whole):
    assert [json.loads(line)["log10_lr"] > 0 for line in whole.splitlines()] == [True] * 8 + [False] * 8
    assert (
        "".join(scribe(*arguments, "--format", "jsonl", "--jobs", "2", "--shard", f"{n}/2").stdout for n in (1, 2))
        == whole
    )
    pairs = [
        [(pair.a, pair.b) for pair in scribe_cli.compare(PAGES[:4], shard=shard)]
        for shard in (None, "1/3", "2/3", "3/3")
    ]
    assert pairs[0] == pairs[1] + pairs[2] + pairs[3]


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
@pytest.mark.parametrize(("name", "stop"), [("out.jsonl", "SIGKILL"), ("out.json", "SIGINT"), ("out.csv", "SIGINT")])
def test_resume_loses_nothing_and_repeats_nothing(arguments, whole, tmp_path, name, stop):
    output = tmp_path / name
    journal = tmp_path / "out.json.partial" if name == "out.json" else output
    with subprocess.Popen(
        [*COMMAND, *arguments, "-o", output],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        while running.poll() is None and not (journal.exists() and journal.read_bytes().count(b"\n") > 1):
            time.sleep(0.01)
        running.send_signal(getattr(signal, stop))
        assert (running.wait(), stop) in ((130, "SIGINT"), (-9, "SIGKILL"))
        assert b"Traceback" not in running.stderr.read()
    with journal.open("ab") as stream:
        stream.write(b'{"schema": 1, "pa')  # as a full disk leaves it
    assert "another profile, claim" in scribe(*arguments, "--claim", "B", "-o", output, "--resume", code=2).stderr
    for _ in range(2):
        scribe(*arguments, "-o", output, "--resume", "--check", code=1)
    text = output.read_text("utf-8-sig")
    parse = {
        ".jsonl": lambda: map(json.loads, text.splitlines()),
        ".json": lambda: json.loads(text),
        ".csv": lambda: csv.DictReader(io.StringIO(text)),
    }
    assert [(r["path"], float(r["soft"])) for r in parse[output.suffix]()] == [
        (r["path"], r["soft"]) for r in map(json.loads, whole.splitlines())
    ]
    assert list(tmp_path.iterdir()) == [output]


def test_a_closed_pipe_ends_quietly(arguments):
    with subprocess.Popen(
        [*COMMAND, *arguments, "--format", "jsonl"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as running:
        running.stdout.readline()
        running.stdout.close()
        assert (running.stderr.read(), running.wait()) == (b"", 0)


def test_csv_opens_in_excel_and_names_stay_text(tmp_path):
    hands = manifest(tmp_path / "hands.csv", **{"=1+1": references(1, 2), "עזרא": references(9, 10)})
    ascii_console = os.environ | {"PYTHONIOENCODING": "cp1252"}
    text = scribe(
        "verify",
        "-",
        "--hands",
        hands,
        "--claim",
        "=1+1",
        "--format",
        "csv",
        input=f"{QUESTIONED}\r\n",
        env=ascii_console,
    ).stdout
    (row,) = csv.DictReader(io.StringIO(text[1:]))
    assert (text[0], row["claim"], row["runner_up"]) == ("\ufeff", "'=1+1", "עזרא")


def test_a_cluster_gives_the_same_though_a_worker_is_killed(profile, whole, tmp_path):
    from distributed import Client, LocalCluster

    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        victim, killed = next(iter(client.run(os.getpid).values())), threading.Event()

        def midway(_, done, __):
            if done == 3 and not killed.is_set():
                os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
                killed.set()

        found = scribe_cli.verify(
            PAGES, profile, "A", sidecars=False, cluster=cluster.scheduler_address, progress=midway
        )
        assert killed.is_set()
        assert json.loads(json.dumps([record(each) for each in found])) == [
            json.loads(line) for line in whole.splitlines()
        ]
        mixed = SAMPLES / "change-of-hand.jpg"
        assert scribe_cli.survey(mixed, cluster=cluster.scheduler_address) == scribe_cli.survey(mixed)
        scribe_cli.index(PAGES[:2], index := tmp_path / "pages.index", cluster=cluster.scheduler_address)
        assert scribe_cli.search(mixed, index, cluster=cluster.scheduler_address) == scribe_cli.search(mixed, index)
