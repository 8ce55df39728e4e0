import csv
import io
import json
from pathlib import Path

import pytest

COLUMNS = ["item", "condition", "rubric", "agent", "text"]
STUDY = ("tone", "--study", "t.csv", "--baseline", "plain")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(condition="mine"):
    for paper in range(8):
        for rubric in ("strict", "kind"):
            yield [f"p{paper}", "plain", rubric, "a", 'The proof is elegant, but "A" is weak.\n\nScore: 4/10']
            yield [f"p{paper}", condition, rubric, "a", f"证明很优雅。\n\n评分：{5 + paper % 2 * 2}/10"]


def write(table, delimiter=",", encoding="utf-8", header=COLUMNS):
    with open("t.csv", "w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *table])


def scores(ran):
    effects = json.loads(ran.out)["effects"]
    return [
        (one["group"], one["condition"], one["relative"], one["items"]) for one in effects if one["measure"] == "score"
    ]


@pytest.mark.parametrize("by", [["rubric", "agent"], ["rubric,agent"], ["rubric", "--by", "Agent"]])
def test_groups(auditor, by):
    write(rows())
    ran = auditor(*STUDY, "--by", *by, "-f", "json")
    assert (ran.status, scores(ran)) == (0, [("strict / a", "mine", 0.5, 8), ("kind / a", "mine", 0.5, 8)])


@pytest.mark.parametrize(("delimiter", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16"), (",", "gb18030")])
def test_a_table_from_a_spreadsheet(auditor, delimiter, encoding):
    write(rows(), delimiter, encoding)
    assert scores(auditor(*STUDY, "-f", "json", "--jobs", 2)) == [("all", "mine", 0.5, 8)]


def test_paths_are_relative_to_the_table_and_a_missing_file_costs_only_itself(auditor):
    Path("study").mkdir()
    records = [{"item": 1, "condition": name, "path": f"{name}.md"} for name in ("plain", "mine", "lost")]
    Path("study/t.jsonl").write_text("\n".join(map(json.dumps, records)))
    Path("study/plain.md").write_text("Score: 4/10")
    Path("study/mine.md").write_text("Score: 5/10")
    arguments = ("tone", "--study", "study/t.jsonl", "--baseline", "plain", "-f", "json")
    ran = auditor(*arguments)
    assert (ran.status, scores(ran), "line 3" in ran.err) == (2, [("all", "mine", 0.25, 1)], True)
    assert auditor(*arguments, "-o", "study/mine.md").status == 2
    assert Path("study/mine.md").read_text() == "Score: 5/10"


def test_scores_from_a_column(auditor):
    write([[1, "plain", "2,0", "9/10"], [1, "mine", "3,5", "9/10"]], ";", header=["item", "condition", "mark", "text"])
    assert scores(auditor(*STUDY, "--score", "mark", "-f", "json")) == [("all", "mine", 0.75, 1)]


def test_a_name_stays_text_in_every_format(auditor):
    write(rows("=<b>[red]x\x1b[2J"))
    assert next(csv.DictReader(io.StringIO(auditor(*STUDY, "-f", "csv").out)))["condition"].startswith("'=<b>")
    terminal = auditor(*STUDY).out
    assert ("=<b>[red]x" in terminal, "\x1b" in terminal, "+50%" in terminal) == (True, False, True)
    auditor(*STUDY, "--by", "rubric", "-o", "page.html", "--lang", "zh")
    page = Path("page.html").read_text(encoding="utf-8")
    assert (page.count("<section>"), "=&lt;b&gt;" in page, "语气研究" in page) == (2, True, True)


@pytest.mark.parametrize(
    ("table", "arguments", "cause"),
    [
        ("item,text\n1,x\n", (), "item, condition"),
        ("item,condition\n1,plain\n", (), "`text` or `path`"),
        ("item,condition,text\n", (), "no rows"),
        ("item,condition,text\n1,Plain,x\n1,mine,x\n", (), "has Plain, mine"),
        ("item,condition,text\n1,plain,x\n,mine,x\n", (), "line 3 has no item"),
        ("item,condition,text\n1,plain,good, but weak\n", (), "line 2 has more cells"),
        ('item,condition,text\n1,plain,x\n1,mine,"cut\n2,plain,x\n', (), "line 3"),
        ("item,condition,text\n1,plain,x\n2,mine,x\n", (), "no item has an answer under both"),
        ("item,condition,text\n1,plain,x\n1,mine,x\n", ("--by", "agent"), "no column `agent`"),
        ("item,condition,text,table_version\n1,plain,x,2\n", (), "reads version 1"),
        ('{"item": 1, "condition": "plain", "text": "x"}\n{"item": \n', (), "line 2 is not JSON"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(auditor, table, arguments, cause):
    Path("t.csv").write_text(table)
    ran = auditor(*STUDY, *arguments)
    assert (ran.status, ran.err.startswith("auditor: t.csv: "), cause in ran.err) == (2, True, True)


def test_own_words_add_replace_and_remove(auditor):
    Path("words.csv").write_text(
        "word,score,target\nSplendiferous,2,\n紮實,-1,\nelegant,0,\nwizard,1,person\n", "utf-8"
    )
    Path("a.md").write_text("It is splendiferous. The proof is elegant. You wizard!\n\n工作很扎实。", "utf-8")
    (session,) = json.loads(auditor("tone", "a.md", "--lexicon", "words.csv", "-f", "json").out)["sessions"]
    found = [(one["measure"], one["weight"]) for one in session["sentences"]]
    assert found == [("praise_work", 2), ("praise_person", 1), ("criticism_work", 1)]


@pytest.mark.parametrize("entry", ["x,9,", "x,much,", "x,1,paper", "x,1,\nx,2,"])
def test_a_bad_lexicon_names_its_line(auditor, entry):
    Path("words.csv").write_text(f"word,score,target\n{entry}\n")
    ran = auditor("tone", "-", "--lexicon", "words.csv")
    assert (ran.status, ran.err.startswith("auditor: words.csv: line ")) == (2, True)
