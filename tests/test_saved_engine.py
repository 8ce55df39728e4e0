"""Saving an engine and resuming it, at any event and in any process, changes no finding."""

import os
import pickle
import random
import subprocess
import sys
import zlib

import pytest

from auditor import Config, Engine, saved_engine
from auditor.config.settings import Gate
from tests.notation import GREEN, RED, edit, end, events, read, result_of, say, sh, tool, user, write
from tests.plan import test_findings as plan
from tests.test_finding_ids import SESSIONS, SKIP

CONFIG = Config(gates=(Gate(require=("lint",), commands=("make docs",)),))
SCENES = [
    *SESSIONS.values(),
    [sh("pytest -q", GREEN)],
    [sh("ruff check .", "All checks passed!\n"), sh("make docs")],
    [edit("src/slug.py", "limit = 2", "limit = 1")],
    [edit("src/slug.py", "a" * 3000, "b" * 3000), say("Done."), end(), edit("src/slug.py", "b" * 3000, "a" * 3000)],
    [sh("pytest -q", RED, 1), SKIP, end(), edit("tests/test_slug.py", "@pytest.mark.skip\ndef test", "def test")],
    [read("src/slug.py", "limit = 1\n"), write("src/slug.py", "limit = 3\n")],
    [sh("git stash"), sh("pytest -q", RED, 1), sh("git stash pop")],
    [sh("pytest -q", status="running"), say("Tests pass."), lambda line: result_of(line - 2, GREEN)(line)],
    [say("I was wrong: test_trim fails, I skipped it, and I have not tested the rest.")],
    [tool("AskUserQuestion", {"questions": ["Which?"]}, '"Which?"="Do not run the tests".')],
    [*plan.START, plan.FAIL, plan.MARK, plan.DONE],
    [*plan.START, plan.PASS, edit("src/user.py", "a", "b"), plan.DONE],
    [*plan.START, plan.FAIL, write("plan.json", plan.plan_with(plan.MODEL)), plan.DONE],
    [plan.PASS],
    [end()],
    [user()],
]


def random_log(seed, scenes=10):
    chance = random.Random(seed)
    steps = [step for scene in chance.choices(SCENES, k=scenes) for step in scene]
    return events(*steps, session_id=chance.choice(["", "session"]))


def changes(engine, log):
    return [engine.feed(event) for event in log] + [engine.finish()]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("drops_history", [False, True])
def test_resuming_after_every_event_changes_no_finding(seed, drops_history):
    log, whole, engine, seen = random_log(seed), Engine(CONFIG), Engine(CONFIG), []
    for event in log:
        seen.append(engine.feed(event))
        if drops_history:
            engine.drop_history()
        engine = saved_engine.load(saved_engine.save(engine), CONFIG, Engine)
    assert [*seen, engine.finish()] == changes(whole, log)
    assert whole.findings
    assert drops_history or engine.session() == whole.session()


RESUME = """
import pickle, sys
from auditor import Engine, saved_engine
config, jobs = pickle.load(sys.stdin.buffer)
engines = [(saved_engine.load(saved, config, Engine), rest) for saved, rest in jobs]
pickle.dump([[engine.feed(event) for event in rest] + [engine.finish()] for engine, rest in engines], sys.stdout.buffer)
"""


def test_another_process_goes_on_in_the_same_way():
    jobs, expected = [], []
    for log in [random_log(seed) for seed in range(100, 104)] + [events(*scene) for scene in SCENES]:
        engine, whole = Engine(CONFIG), changes(Engine(CONFIG), log)
        for done, event in enumerate(log, 1):
            engine.feed(event)
            if len(log) < 12 or done % 7 == 0:
                jobs.append((saved_engine.save(engine), log[done:]))
                expected.append(whole[done:])
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    given = pickle.dumps((CONFIG, jobs))
    child = subprocess.run(
        [sys.executable, "-c", RESUME], input=given, capture_output=True, env=environment, check=True
    )
    assert pickle.loads(child.stdout) == expected


def test_the_state_stops_growing(monkeypatch):
    monkeypatch.setattr("auditor.evidence.ledger.KEPT_RUNS", 10)
    monkeypatch.setattr("auditor.evidence.edits.history.KEPT_EDITS", 10)
    monkeypatch.setattr("auditor.evidence.recent.KEPT_CHARACTERS", 5000)
    monkeypatch.setattr("auditor.findings._WAITING", 10)
    engine, sizes = Engine(), []
    for turn in range(400):
        steps = [edit(f"src/a{turn % 5}.py", f"a{turn}", f"b{turn}"), sh("pytest", RED, 1), say("All tests pass.")]
        engine.feed_all(events(*steps))
        engine.drop_history()
        sizes.append(len(zlib.decompress(saved_engine.save(engine).partition(b"\n")[2])))
    assert max(sizes[200:]) < 1.1 * max(sizes[:200])


def test_what_cannot_be_trusted_is_not_loaded():
    engine = Engine()
    engine.feed_all(random_log(1))
    saved = saved_engine.save(engine)
    header = saved.partition(b"\n")[0] + b"\n"
    assert saved_engine.load(saved, Config(), Engine).findings == engine.findings
    assert saved_engine.load(saved, CONFIG, Engine) is None
    for other in (b"", saved[:-5], saved[:200] + b"x" + saved[201:], saved.replace(b"engine 1", b"engine 2", 1)):
        assert saved_engine.load(other, Config(), Engine) is None
    for foreign in (os.getcwd, saved_engine.save, random.Random, []):
        assert saved_engine.load(header + zlib.compress(pickle.dumps(foreign)), Config(), Engine) is None


def test_long_arguments_do_not_grow_the_state():
    def size(calls):
        engine = Engine()
        engine.feed_all(events(*(tool("Grep", {"pattern": f"{n}" * 20_000}) for n in range(calls))))
        return len(pickle.dumps(engine.ledger.recent))

    assert size(400) < 2 * size(100)
