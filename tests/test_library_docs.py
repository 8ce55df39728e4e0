import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    shutil.copy(next((ROOT / "fixtures/demo").rglob("*.jsonl")), tmp_path / "session.jsonl")
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text("utf-8"), re.DOTALL):
        exec(example, {})
        assert re.search("(contradicted|unsupported)-claim", capsys.readouterr().out)
