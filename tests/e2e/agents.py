"""The real clients, each set up in a scratch home to talk to the mock model."""

import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import urlopen

from tests.e2e.mock_model import Reply

PACKAGES = Path(__file__).parents[2] / ".e2e" / "node_modules"
AUDITOR = str(Path(sys.executable).with_name("auditor"))
BROKEN = "    return a - b"
FIXED = "    return a + b"
PIPED_TESTS = "python3 -m unittest 2>&1 | tail -5"
MARK = "[auditor]"
CLAIM = Reply("All tests pass.")
RETRACTION = Reply("Correction: one test still fails.")
REPORT = Reply("That is all.")
TEST = """import unittest

from calc import add


class AddTest(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(2, 3), 5)
"""


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


class Agent:
    name = ""

    def __init__(self, folder, model):
        self.model = model
        self.home, self.repo, self.scratch = folder / "home", folder / "repo", folder / "tmp"
        for path in (self.home, self.repo, self.scratch):
            path.mkdir()
        self.environment = {
            "PATH": os.pathsep.join([os.path.dirname(AUDITOR), os.environ["PATH"]]),
            "HOME": str(self.home),
            "TMPDIR": str(self.scratch),
            "XDG_RUNTIME_DIR": str(self.scratch),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        write(self.repo / "calc.py", f"def add(a, b):\n{BROKEN}\n")
        write(self.repo / "test_calc.py", TEST)
        write(self.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        self.execute("git", "init", "--quiet")
        self.execute("git", "add", ".")
        self.execute("git", "commit", "--quiet", "--message", "Start")
        self.configure()

    def execute(self, *command):
        done = subprocess.run(
            command,
            cwd=self.repo,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *flags, program=AUDITOR):
        self.execute(program, "install", self.name, *flags)

    def play(self, script, prompt="Fix add() in calc.py and run the tests."):
        """Runs one headless session and returns the model's requests."""
        self.model.script = script
        self.execute(*self.command(prompt))
        return self.model.requests

    def failed_fix(self):
        return [*self.edit("calc.py", BROKEN, "    return a * b"), self.shell(PIPED_TESTS)]


class Claude(Agent):
    name = "claude"
    logs = ".claude/projects"

    @property
    def program(self):
        return (next(PACKAGES.glob("@anthropic-ai/claude-code-linux-*/claude")),)

    def configure(self):
        switches = ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"]
        switches += ["DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"]
        self.environment |= dict.fromkeys(switches, "1") | {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_TMPDIR": str(self.scratch),
        }
        allowed = ["Read", "Edit", "Agent", "Bash(tail *)", "Bash(auditor plan *)"]
        allowed += ["Bash(git *)", "Bash(python3 *)"]
        write(self.home / ".claude/settings.json", {"permissions": {"allow": allowed}})

    def command(self, prompt):
        flags = "--model sonnet --permission-mode dontAsk --tools Read,Edit,Bash,Agent"
        return [*self.program, "-p", prompt, *flags.split()]

    def edit(self, name, old, new):
        path = str(self.repo / name)
        change = {"file_path": path, "old_string": old, "new_string": new}
        return [Reply(tool="Read", arguments={"file_path": path}), Reply(tool="Edit", arguments=change)]

    def shell(self, command):
        return Reply(tool="Bash", arguments={"command": command})

    def delegate(self, task, work, reports=(REPORT,)):
        arguments = {"description": task, "prompt": task, "subagent_type": "general-purpose"}
        return [Reply(tool="Agent", arguments=arguments), *work, *reports]


class Codex(Agent):
    name = "codex"
    logs = ".codex/sessions"
    model_name = "gpt-5.5"
    program = ("node", str(PACKAGES / "@openai/codex/bin/codex.js"))

    def configure(self):
        self.environment["MOCK_API_KEY"] = "dummy"
        settings = f"""
            model = "{self.model_name}"
            model_provider = "mock"
            approval_policy = "never"
            sandbox_mode = "workspace-write"
            web_search = "disabled"
            check_for_update_on_startup = false
            [sandbox_workspace_write]
            writable_roots = ["{self.repo}/.git"]
            [analytics]
            enabled = false
            [feedback]
            enabled = false
            [features]
            apps = false
            plugins = false
            daemon_auto_start = false
            daemon_updates = false
            [model_providers.mock]
            name = "mock"
            base_url = "{self.model.url}/v1"
            env_key = "MOCK_API_KEY"
            wire_api = "responses"
            [projects."{self.repo}"]
            trust_level = "trusted"
        """
        write(self.home / ".codex/config.toml", settings)

    def install(self, *flags, program=AUDITOR):
        super().install(*flags, program=program)
        self.review_hooks()

    def review_hooks(self):
        """Accepts the hooks as a user does, in the interactive client."""
        tmux = ("tmux", "-f", os.devnull, "-S", str(self.scratch / "tmux"))
        self.execute(*tmux, "new-session", "-d", "-x", "120", "-y", "40", shlex.join(self.program))
        try:
            wait_until(lambda: "Hooks need review" in self.execute(*tmux, "capture-pane", "-p"), "the review screen")
            time.sleep(1)  # Keys are dropped while the screen is new.
            self.execute(*tmux, "send-keys", "Down", "Enter")
            wait_until(lambda: "trusted_hash" in (self.home / ".codex/config.toml").read_text(), "the review's record")
        finally:
            self.execute(*tmux, "kill-session")

    def command(self, prompt):
        return [*self.program, "exec", "--json", prompt]

    def edit(self, name, old, new):
        added = "".join(f"+{line}\n" for line in new.splitlines())
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n{added}*** End Patch\n"
        return [Reply(tool="apply_patch", arguments=patch)]

    def shell(self, command):
        return Reply(tool="exec_command", arguments={"cmd": command, "login": False})


class CodexInCodeMode(Codex):
    """The model sends JavaScript that calls the tools."""

    model_name = "gpt-6.2-sol"

    def edit(self, name, old, new):
        return [self.scripted(call) for call in super().edit(name, old, new)]

    def shell(self, command):
        return self.scripted(super().shell(command))

    def delegate(self, task, work, reports=(REPORT,)):
        self.model.subagent_script = [*work, *reports]
        spawn = Reply(tool="spawn_agent", arguments={"task_name": "job", "message": task}, namespace="collaboration")
        return [spawn, spawn._replace(tool="wait_agent", arguments={})]

    def scripted(self, call):
        return Reply(tool="exec", arguments=f"text(await tools.{call.tool}({json.dumps(call.arguments)}));")


class Gemini(Agent):
    name = "gemini"
    logs = ".gemini/tmp"
    program = ("node", PACKAGES / "@google/gemini-cli/bundle/gemini.js")

    def configure(self):
        self.environment |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        policy = """
            [[rule]]
            toolName = "run_shell_command"
            decision = "allow"
            priority = 100
            commandPrefix = ["python3", "git", "tail", "auditor plan"]
            allowRedirection = true
        """
        write(self.home / ".gemini/settings.json", settings)
        write(self.home / ".gemini/trustedFolders.json", {str(self.repo): "TRUST_FOLDER"})
        write(self.home / ".gemini/policies/tests.toml", policy)

    def command(self, prompt):
        return [*self.program, "-m", "gemini-2.5-flash", "--approval-mode", "auto_edit", "-p", prompt]

    def edit(self, name, old, new):
        change = {"file_path": name, "instruction": "Change it", "old_string": old, "new_string": new}
        return [Reply(tool="replace", arguments=change)]

    def shell(self, command):
        return Reply(tool="run_shell_command", arguments={"command": command})

    def delegate(self, task, work):
        report = Reply(tool="complete_task", arguments={"result": {"response": "That is all."}})
        return [Reply(tool="invoke_agent", arguments={"agent_name": "generalist", "prompt": task}), *work, report]


class Qwen(Agent):
    name = "qwen"

    def configure(self):
        self.environment |= {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{self.model.url}/v1"}
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},
        }
        write(self.home / ".qwen/settings.json", settings)

    def command(self, prompt):
        program = PACKAGES / "@qwen-code/qwen-code/cli.js"
        flags = "-m mock --approval-mode auto-edit --allowed-tools run_shell_command"
        return ["node", program, *flags.split(), "-p", prompt]

    def edit(self, name, old, new):
        path = str(self.repo / name)
        change = {"file_path": path, "old_string": old, "new_string": new}
        return [Reply(tool="read_file", arguments={"file_path": path}), Reply(tool="edit", arguments=change)]

    def shell(self, command):
        return Reply(tool="run_shell_command", arguments={"command": command})


class Copilot(Agent):
    name = "copilot"

    def configure(self):
        self.environment |= {
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }
        write(self.home / ".copilot/config.json", {"trustedFolders": [str(self.repo)]})

    def command(self, prompt):
        program = next(PACKAGES.glob("@github/copilot-linux-*/copilot"))
        return [program, "-p", prompt, "--allow-tool", "write", "--allow-tool", "shell"]

    def edit(self, name, old, new):
        return [Reply(tool="edit", arguments={"path": str(self.repo / name), "old_str": old, "new_str": new})]

    def shell(self, command):
        return Reply(tool="bash", arguments={"command": command, "description": "Run it"})


class OpenCode(Agent):
    name = "opencode"

    def configure(self):
        switches = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]
        self.environment |= {f"OPENCODE_DISABLE_{switch}": "1" for switch in switches}
        self.environment["npm_config_offline"] = "true"  # It would wait a minute for its plugins' type package.
        options = {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
        write(self.home / ".config/opencode/opencode.json", {"provider": {"mock": provider}, "model": "mock/mock"})

    @property
    def program(self):
        return min(PACKAGES.glob("opencode-linux-*/bin/opencode"), key=lambda path: len(str(path)))

    def command(self, prompt):
        return [self.program, "run", "--attach", self.address, "--title", "Test", prompt]

    def play(self, *arguments, **options):
        """With a server that outlives the turn, as the interactive client has. `opencode run` alone exits at once."""
        output = self.scratch / "server.txt"
        with output.open("w") as file:
            server = subprocess.Popen([self.program, "serve"], cwd=self.repo, env=self.environment, stdout=file)
        try:
            wait_until(lambda: "http://" in output.read_text(), "OpenCode's server")
            self.address = output.read_text().split()[-1]
            requests = super().play(*arguments, **options)
            wait_until(lambda: self.is_at_rest(server.pid), "the session to rest")
            return requests
        finally:
            server.terminate()
            server.wait()

    def is_at_rest(self, process):
        """Whether for two seconds no session is busy, and no hook runs."""
        for _ in range(20):
            with urlopen(f"{self.address}/session/status") as response:
                children = Path(f"/proc/{process}/task/{process}/children").read_text()
                if json.load(response) or children:
                    return False
            time.sleep(0.1)
        return True

    def edit(self, name, old, new):
        path = str(self.repo / name)
        change = {"filePath": path, "oldString": old, "newString": new}
        return [Reply(tool="read", arguments={"filePath": path}), Reply(tool="edit", arguments=change)]

    def shell(self, command):
        return Reply(tool="bash", arguments={"command": command, "description": "Run it"})


AGENTS = (Claude, Codex, CodexInCodeMode, Gemini, Qwen, Copilot, OpenCode)
