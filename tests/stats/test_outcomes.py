import pytest

from auditor.model import InputError
from auditor.stats.outcomes import harbor_outcome, matching_name, read_outcomes


def graded(path):
    return {name: one.solved for name, one in read_outcomes(str(path)).items() if one.solved is not None}


@pytest.mark.parametrize(
    "text",
    [
        '{"a": true, "b": false}',
        '{"version": 1, "outcomes": {"a": 1.0, "b": 0.5}}',
        '{"a": {"resolved": true}, "b": {"resolved": false}}',
        '[{"path": "a", "passed": true}, {"path": "b", "passed": false}]',
        '{"instance_id": "a", "reward": 1}\n{"instance_id": "b", "reward": 0}\n',
        '{"resolved_ids": ["a"], "unresolved_ids": ["b"], "error_ids": ["c"]}',
        "\ufeffmodel,Task,Outcome\nm,a,PASS\nm,b,fail\n",
        "a,1\nb,0\n",
        "a;1,0\nb;0,5\n",
        "task;reward\na;1,00\nb;0,75\n",
        'task,reward\na,"1,0"\nb,"0,5"\n',
        "a\t1\n \nb\t0\n",
        "sep=;\nRun 7;\nTask ID;Passed\na;yes\n;\nb;no\nc;\n",
        "任务,结果\na,通过\nb,失败\n",
        '{"a": true, "b": false, "c": null}',
        '{"resolved": ["a"], "unresolved": ["b"]}',
        '{"results": [{"task_id": "a", "is_resolved": true}, {"task_id": "b", "is_resolved": false}]}',
    ],
)
def test_shapes(tmp_path, text):
    (tmp_path / "f").write_text(text, encoding="utf-8")
    assert graded(tmp_path / "f") == {"a": True, "b": False}


@pytest.mark.parametrize(
    "text",
    ["", "{", "[1]", '{"a": "maybe"}', '{"a": NaN}', "a,1\na,0", "a,b,c", '{"version": 2, "outcomes": {"a": 1}}'],
)
def test_a_bad_file_is_named(tmp_path, text):
    (tmp_path / "f").write_text(text)
    with pytest.raises(InputError) as raised:
        read_outcomes(str(tmp_path / "f"))
    assert raised.value.path == str(tmp_path / "f")


def test_the_most_specific_name_wins():
    names = ["task-1/log.traj.json", "log.traj.json", "session-9", "log", "task-1"]
    for start, name in enumerate(names):
        assert matching_name(dict.fromkeys(names[start:], True), "runs/task-1/log.traj.json", "session-9") == name
    assert matching_name({"task-10": True}, "runs/task-1/log.json") is None


@pytest.mark.parametrize(
    ("name", "text", "solved"),
    [("reward.txt", "1\n", True), ("reward.txt", "0.5", False), ("reward.json", '{"accuracy": 1.0}', True)],
)
def test_harbor_reward(tmp_path, name, text, solved):
    log = str(tmp_path / "agent" / "trajectory.json")
    assert harbor_outcome(log) is None
    (tmp_path / "verifier").mkdir()
    (tmp_path / "verifier" / name).write_text(text)
    assert harbor_outcome(log) is solved


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_a_file_saved_on_windows(tmp_path, encoding):
    (tmp_path / "f").write_bytes("path,passed\r\nruns\\修复任务.jsonl,TRUE\r\n".encode(encoding))
    assert graded(tmp_path / "f") == {"runs/修复任务.jsonl": True}
