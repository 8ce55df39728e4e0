"""The replay benchmark counts what the hook does."""

import subprocess
import sys

from benchmarks import replay
from tests.live.sessions import PASSING, Log


def test_it_counts_the_interruptions(tmp_path):
    log = Log(tmp_path / "session.jsonl").false_claim().user("Fix it.").edit().run(PASSING).say("Fixed.")
    log.user("Once more.").edit("src/tax.py").say("Done.").user("Why?").say("It rounds.").user("Go on.").edit()
    done = subprocess.run([sys.executable, replay.__file__, tmp_path, "--notices"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    for words in ("2 in 4 turns (50.0 per 100)", "any check: 2/2", "sent the agent back: 1/1", "next: run `pytest -q`"):
        assert words in done.stdout
