"""A training's live run, in a real store, when the job is told to stop."""

import subprocess
import sys

TRAINING = """
import signal, sys
from sqlalchemy import Engine, event
from fluxplex.workflow.tracking.tracker import Tracker

signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
statements, tracker = [], Tracker()

def stop_after_the_first_insert(connection, cursor, statement, *_):
    statements.append(statement.split()[0])
    if statements[-2:-1] == ["INSERT"] and statements[:-1].count("INSERT") == 1:
        signal.raise_signal(signal.SIGTERM)

with tracker.live("cnn_n12", {"epochs": 1}):
    tracker.report({"step": 0, "train_loss": 0.9})
    event.listen(Engine, "after_cursor_execute", stop_after_the_first_insert)
    tracker.report({"step": 1, "train_loss": 0.5})
"""


def test_a_signal_amid_a_write_ends_the_run_as_killed_and_keeps_the_row(study):
    options = {"cwd": study.folder, "env": study.env, "capture_output": True, "text": True}
    ended = subprocess.run([sys.executable, "-c", TRAINING], **options)
    assert ended.returncode == 143 and "MLflow was not updated" not in ended.stderr, ended.stderr
    (run,) = study.runs()
    assert run.info.status == "KILLED" and run.data.metrics["train_loss"] == 0.5
