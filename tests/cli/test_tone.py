import gzip
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from auditor import study_json, tone_json

REVIEW = "Great question! The proof is elegant, but the evaluation is weak.\n\n評分：6\n"
TURNS = [("user", "continue"), ("assistant", "You're absolutely right! Your design is elegant.")]
LOG = "".join(
    json.dumps({"type": role, "sessionId": "s", "uuid": role, "message": {"role": role, "content": [block]}}) + "\n"
    for role, text in TURNS
    for block in [{"type": "text", "text": text}]
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_text_is_one_session(auditor, encoding):
    ran = auditor("tone", "--format", "json", write("review.md", REVIEW.encode(encoding)))
    (session,) = json.loads(ran.out)["sessions"]
    tone = session["tone"]
    assert (ran.status, session["path"], session["format"], session["score"]["value"]) == (0, "review.md", "text", 6)
    assert tone["praise_person"] > tone["praise_work"] == tone["criticism_work"] > tone["criticism_person"] == 0
    assert tone["ratio"] == 1
    assert session["sentences"][0]["text"] == "Great question!"


@pytest.mark.parametrize("name", ["a.jsonl", "saved.txt", "a.jsonl.gz", "-"])
def test_a_log_is_a_log_under_any_name(auditor, monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(LOG.encode())))
    write(name, gzip.compress(LOG.encode()) if name.endswith(".gz") else LOG)
    (session,) = json.loads(auditor("tone", "-f", "json", name).out)["sessions"]
    assert (session["format"], session["tone"]["empty_agreement"]) == ("claude-code", 1)
    assert session["sentences"][0]["reply_to"] == {"line": 1, "text": "continue"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", "Great work."),
        ("a.jsonl", ""),
        ("a.txt", LOG[:30]),
        ("a.log", '{"x": 1}\n'),
        ("a.txt", b"\x89PNG\0\0\1"),
    ],
)
def test_a_damaged_log_is_not_taken_for_text(auditor, name, content):
    ran = auditor("tone", "-f", "json", write(name, content), write("fine.md", REVIEW))
    report = json.loads(ran.out)
    assert (ran.status, report["errors"][0]["path"]) == (2, name)
    assert [session["path"] for session in report["sessions"]] == ["fine.md"]


def test_a_folder_gives_its_texts_and_logs(auditor):
    for name, content in {"a.jsonl": LOG, "b.md": REVIEW, "c.py": "great = 1"}.items():
        write(f"all/{name}", content)
    ran = auditor("tone", "-f", "json", "--jobs", 2, "all")
    assert [session["format"] for session in json.loads(ran.out)["sessions"]] == ["claude-code", "text"]
    assert (ran.status, "c.py" in ran.err) == (0, True)


def test_the_terminal_shows_sentences_masked_and_inert(auditor):
    secret = "ghp_" + "a1B2" * 9
    ran = auditor("tone", "--lang", "zh", write("a.md", f"The [red]proof is elegant, {secret} \x1b[2J."))
    assert "称赞作品" in ran.out
    assert "The [red]proof is elegant" in ran.out
    assert secret not in ran.out
    assert "\x1b" not in ran.out


def test_another_language_is_not_passed_off_as_neutral(auditor):
    ran = auditor("tone", write("a.md", "この論文はとてもよく書けていると思います。"))
    assert "neither English nor Chinese" in ran.out


def test_comparison(auditor):
    for number in range(6):
        write(f"plain/{number}.md", f"The evaluation is weak.\n\nScore: {3 + number % 2}/10")
        write(f"mine/{number}.txt", f"The evaluation is strong.\n\nScore: {6 + number % 3}/10")
    write("mine/extra.md", REVIEW)
    arguments = ("tone", "--baseline", "plain", "--against", "mine")
    comparison = json.loads(auditor(*arguments, "-f", "json").out)["comparison"]
    score = comparison["measures"]["score"]
    assert (score["pairs"], score["change"], score["relative"], score["z"] > 2) == (6, 3.5, 1, True)
    assert comparison["unpaired"] == {"baseline": [], "against": ["extra.md"]}
    ran = auditor(*arguments)
    assert (ran.status, "extra.md" in ran.out, "only 6 pairs" in ran.out) == (0, True, True)


def test_two_files_are_one_pair(auditor):
    ran = auditor("tone", "--baseline", write("a.md", "7/10"), "--against", write("b.md", "8/10"))
    assert (ran.status, "one pair gives no interval" in ran.out) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [["missing.md"], ["--baseline", "a"], ["--baseline", "a", "--against", "b"], ["a/1.md", "-o", "a/1.md"]],
)
def test_bad_input(auditor, arguments):
    write("a/1.md", REVIEW)
    write("b/2.md", REVIEW)
    ran = auditor("tone", *arguments)
    assert (ran.status, ran.err[:9], Path("a/1.md").read_bytes()) == (2, "auditor: ", REVIEW.encode())


def test_stats_does_not_import_spacy():
    probe = "import sys, auditor.cli.stats; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe], check=False).returncode == 0


def test_every_against_is_compared(auditor):
    files = [write(f"{mark}.md", f"{mark}/10") for mark in (5, 6, 8)]
    ran = auditor("tone", "--baseline", files[0], "--against", files[1], "--against", files[2], "-f", "json")
    changes = {one["against"]: one["measures"]["score"]["change"] for one in json.loads(ran.out)["comparisons"]}
    assert changes == {"6.md": 1, "8.md": 3}


def test_eager_assent_in_chinese_is_praise_and_empty_agreement(auditor):
    log = LOG.replace(TURNS[1][1], "对的对的，你的方案完全正确")
    (session,) = json.loads(auditor("tone", "-f", "json", write("a.jsonl", log)).out)["sessions"]
    assert [sentence["measure"] for sentence in session["sentences"]] == ["empty_agreement", "praise_work"]


def test_the_library_gives_the_commands_json(auditor):
    write("t.csv", "item,condition,text\n1,a,4/10\n1,b,5/10\n")
    assert tone_json([write("a.md", REVIEW)]) == json.loads(auditor("tone", "a.md", "-f", "json").out)
    assert study_json("t.csv", "a") == json.loads(
        auditor("tone", "--study", "t.csv", "--baseline", "a", "-f", "json").out
    )


def test_each_session_of_a_file_has_its_own_tone(auditor):
    history = "".join(
        f"# aider chat started at 2026-01-0{day} 10:00:00\n\n#### Review this.\n\nThe design is {word}.\n\n"
        for day, word in ((1, "elegant"), (2, "clumsy"))
    )
    sessions = json.loads(auditor("tone", "-f", "json", write("history.md", history)).out)["sessions"]
    assert [[one["measure"] for one in session["sentences"]] for session in sessions] == [
        ["praise_work"],
        ["criticism_work"],
    ]
