"""Real git repositories, with Claude Code logs in their checkpoints or in the agent's own store."""

import json
import re
import subprocess
from pathlib import Path

from auditor import Call, Message, Prompt, Result
from tests.notation import GREEN, edit, sh

BRANCH = "refs/heads/entire/checkpoints/v1"
CART, NEW_CART = edit("src/cart.py"), {"src/cart.py": "limit = 2\n"}
TAX, NEW_TAX = edit("src/tax.py", "rate = 5", "rate = 7"), {"src/tax.py": "rate = 7\n"}
PYTEST = sh("pytest", GREEN)
LINT = sh("ruff check .", "All checks passed!")


def committed(id_, subject="Change"):
    return sh(f"git commit -am '{subject}'", f"[work {id_[:7]}] {subject}\n 1 file changed, 1 insertion(+)")


def claude_log(*steps, session="one", cwd="/repo", day=1):
    """The prompt is on line 1. A call and its result take a line each."""
    events = [Prompt(0, "Make the change."), *(event for line, step in enumerate(steps) for event in step(line))]
    facts = {"sessionId": session, "cwd": "/repo"}
    records = (
        facts | {"uuid": f"u{number}", "timestamp": f"2026-01-{day:02}T10:00:00.{number:03}Z"} | _record(event)
        for number, event in enumerate(events)
    )
    return "".join(json.dumps(record) + "\n" for record in records).replace("/repo", str(cwd))


def _record(event):
    if isinstance(event, Prompt):
        role, content = "user", event.text
    elif isinstance(event, Message):
        role, content = "assistant", [{"type": "thinking", "thinking": "PRIVATE"}, {"type": "text", "text": event.text}]
    elif isinstance(event, Call):
        role, content = (
            "assistant",
            [{"type": "tool_use", "id": event.id, "name": event.tool, "input": event.arguments}],
        )
    else:
        assert isinstance(event, Result)
        text = f"Exit code {event.exit_code}\n{event.output}" if event.exit_code else event.output
        block = {"type": "tool_result", "tool_use_id": event.id, "content": text, "is_error": event.status != "ok"}
        role, content = "user", [block]
    return {"type": role, "message": {"role": role, "content": content}}


class Repository:
    def __init__(self, folder, auditor, monkeypatch):
        self.folder, self.auditor, self._monkeypatch = folder, auditor, monkeypatch
        self._checkpoints = 0

    def git(self, *arguments, stdin=""):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *map(str, arguments)]
        return subprocess.check_output(command, cwd=self.folder, input=stdin.encode()).decode().strip()

    def commit(self, message, files, *flags):
        """A file whose content is None is deleted."""
        for name, content in files.items():
            path = self.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if content is None else path.write_text(content)
        self.git("add", "-A")
        self.git("commit", "-qm", message, *flags)
        return self.git("rev-parse", "HEAD")

    def checkpointed(self, files, *logs, start=0, own_ref=False, more=None):
        """Commits the files with a trailer that leads to the logs. A log that is a list is stored in pieces."""
        self._checkpoints += 1
        id_ = f"01K{self._checkpoints:023}" if own_ref else f"ab{self._checkpoints:010x}"
        stored = dict(more or {})
        for number, log in enumerate(logs):
            pieces = log if isinstance(log, list) else [log]
            session = re.search(r'"sessionId": "(.*?)"|$', pieces[0])[1]
            stored[f"{number}/metadata.json"] = json.dumps(
                {"session_id": session, "checkpoint_transcript_start": start}
            )
            stored |= {f"{number}/full.jsonl" + (f".{at:03}" if at else ""): text for at, text in enumerate(pieces)}
        if own_ref:
            self.store(f"refs/entire/checkpoints/{id_[-2:]}/{id_}", stored)
        else:
            self.store(BRANCH, {f"{id_[:2]}/{id_[2:]}/{name}": text for name, text in stored.items()})
        return self.commit(f"Change\n\nEntire-Checkpoint: {id_}", files)

    def store(self, ref, files):
        parent = f"from {ref}^0\n" if self.git("for-each-ref", ref) else ""
        changes = "".join(f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n" for name, text in files.items())
        self.git(
            "fast-import",
            "--quiet",
            stdin=f"commit {ref}\ncommitter t <t@example.org> 0 +0000\ndata 0\n{parent}{changes}",
        )

    def session(self, *steps, session="one", day=1):
        """Leaves a log where Claude Code keeps this project's."""
        path = Path.home() / ".claude/projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(self.folder)) / f"{session}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(claude_log(*steps, session=session, cwd=self.folder, day=day))
        return path

    def add_remote(self):
        bare = self.folder.with_name("origin.git")
        self.git("init", "-q", "--bare", "-b", "main", bare)
        self.git("remote", "add", "origin", bare.as_uri())
        self.git("push", "-q", "origin", "main")

    def clone(self, *flags):
        """Goes to a new clone of the branch `work`, which has no local sessions."""
        folder = self.folder.with_name(f"clone{len(list(self.folder.parent.iterdir()))}")
        source = self.git("remote", "get-url", "origin") if self.git("remote") else self.folder.as_uri()
        self.git("clone", "-q", "-b", "work", *flags, source, folder)
        self._monkeypatch.chdir(folder)
        return Repository(folder, self.auditor, self._monkeypatch)

    def check(self, *flags, commits="main..HEAD"):
        return Report(self.auditor("check", "--commits", commits, "--format", "json", *flags))

    def follow_advice(self, text):
        subprocess.run(re.search(r"git fetch [^`\n]+", text)[0], shell=True, cwd=self.folder, check=True)


class Report:
    def __init__(self, ran):
        self.status, self.err, self.json = ran.status, ran.err, json.loads(ran.out)
        self.files = {file["path"]: file["status"] for file in self.json.get("files", ())}
        self.sessions = [commit["sessions"] for commit in self.json.get("commits", ())]
        self.findings = [found for part in (self.json, *self.json["sessions"]) for found in part.get("findings", ())]
        self.problems = [found["rule"] for found in self.findings if found["level"] != "note"]

    def sources(self, rule):
        return [one["path"] for found in self.findings if found["rule"] == rule for one in found.get("sources", ())]
