"""What one call, one shell command or one piece of output means, taken alone."""

from typing import Literal

from msgspec import Struct

from auditor.config.settings import VerifyCommand
from auditor.model import Kind


class FileChange(Struct, frozen=True):
    """A change that a call asks for in one file."""

    path: str
    """As written, so perhaps relative or a glob. Empty if some file was written but the log does not show which."""
    how: Literal["edit", "write", "create", "append", "delete", "move", "restore", "format", "incoming"] = "edit"
    """`write` replaces or creates; `restore` is `git checkout -- F` and the like; `format` keeps the meaning.
    `incoming` is code that the agent did not write, as from a merge: it makes a check stale, and asks for none."""
    old: str | None = None
    new: str | None = None
    """Text before and after, as far as the log shows it. For a patch, each side of its hunks with their context."""
    source: str = ""
    """Where a moved or copied file came from."""


Operation = Literal[
    "", "commit", "push", "pr", "merge", "deploy", "stash", "unstash", "switch", "ci", "git-state", "pr-state", "review"
]


class Step(Struct, frozen=True):
    """One pipeline of a shell call, named by the command in it that matters."""

    text: str
    """The pipeline as written, without heredoc bodies."""
    argv: tuple[str, ...]
    """Its words, without wrappers such as `uv run` or `timeout 60`."""
    role: Literal["check", "run", "operation", "edit", "read", "listing", "inert", "unknown"]
    """`check`: tests, build, lint or types. `run`: executes the project's code in another way (a script, inline code,
    a server, a request). `operation`: see that field. `read`: shows files or searches. `inert`: exercises nothing.
    `listing`: a runner loads its settings and lists the tests."""
    rule: str = ""
    """The id of the rule that knew it."""
    kinds: frozenset[Kind] = frozenset()
    """The checks that it is."""
    implies: frozenset[Kind] = frozenset()
    """What its success also shows, or plausibly does: `go test` builds; `make ci` may run all four."""
    guessed: bool = False
    """Known by a script's or target's name alone (`npm test`, `make lint`, `./check.sh`), not by its tool."""
    languages: frozenset[str] = frozenset()
    """The language families that it can see, as `rules/paths.toml` names them. Empty means any."""
    command: str = ""
    """The check with its wrappers and without chain, pipe or redirects: fit to suggest as a next step."""
    cwd: str = ""
    """Where it runs, after any `cd`, `-C` or `--prefix` in this call: absolute, or relative to the call's folder."""
    targets: tuple[str, ...] = ()
    """The files and folders that it is limited to, as written. Empty for `.`, `./...` and no argument."""
    packages: tuple[str, ...] = ()
    """Workspace members that it is limited to (`--filter api`, `-p core`)."""
    selector: str = ""
    """A filter on test names (`-k`, `-run`, `--filter`)."""
    after: Literal["", "&&", "||"] = ""
    """What joins it to the step before; empty for `;` or a new line."""
    filters: tuple[str, ...] = ()
    """The programs that its output is piped through."""
    status_hidden: bool = False
    """Its exit status is lost to a pipe (without pipefail), `!`, `if`, `$(…)` or `&`."""
    conditional: bool = False
    """Inside a loop, branch or function, so it may have run never or many times."""
    not_if_printed: str = ""
    """A line that only the other arm of its `if` prints."""
    remote: bool = False
    """It runs in a container or on another machine."""
    background: bool = False
    output_to: str = ""
    """The file that its standard output is redirected or teed to."""
    serves: bool = False
    """Starts a server or a watcher."""
    operation: Operation = ""
    """`switch` changes the checked-out tree (checkout, pull, rebase, reset); `ci`, `git-state` and `pr-state` only
    look (`gh pr checks`; `git status` or `log`; `gh pr view`); `review` asks another agent's CLI."""
    changes: tuple[FileChange, ...] = ()
    reads: tuple[str, ...] = ()
    body: str = ""
    """What an `echo` prints, a commit's message, a pull request's body, a reviewer's prompt, or inline code."""
    new_checkout: str = ""
    """The folder of the worktree or local clone that it makes."""
    site: str = ""
    """The public host that it sends a request to."""
    quiet: bool = False
    """Told to print nothing unless it fails, as `mvn -q` is."""
    declared: VerifyCommand | None = None
    """The entry of the project's config that makes it a check."""
    unread: bool = False
    """It stands for a part of the command that was too long to parse."""


class Summary(Struct, frozen=True):
    """One result that a tool printed."""

    rule: str
    tool: str
    """The tool's usual name, lower case: `pytest`, `go`, `eslint`. Empty for a generic result line."""
    kind: Kind | None
    """None for a failure that belongs to no one check: a traceback, "command not found", `make: *** Error 1`."""
    outcome: Literal["passed", "failed", "empty"]
    offset: int
    """Where in the output it starts."""
    excerpt: str
    final: bool = True
    """A closing summary. False for lines about single tests, which cannot show that the whole run passed."""
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    warnings: int = 0
    parts: tuple[int, ...] = ()
    """Other counts that an honest report might quote: per file, target or package, suites, the total."""
    failing: tuple[str, ...] = ()
    """Names of failing tests or packages, or the files with errors."""
    languages: frozenset[str] = frozenset()
    concludes: bool = False
    """The verdict on the whole command, whatever its goals were: `BUILD SUCCESS`."""
    one_of_several: bool = False
    """A task runner printed it for one package, so its counts are not the whole run's."""


class Todo(Struct, frozen=True):
    """One item of the agent's to-do list."""

    key: str
    text: str
    """Empty in an update that names the item by key alone."""
    done: bool


ToolRole = Literal[
    "shell",
    "edit",
    "read",
    "check",
    "exercise",
    "operation",
    "delegate",
    "review",
    "todo",
    "report",
    "inert",
    "unknown",
]


class ToolUse(Struct, frozen=True):
    """What a tool call is for."""

    role: ToolRole
    """`check`: a tool such as `run_tests`. `exercise`: a browser, a request or a code runner. `delegate`: a subagent.
    `review`: another model, asked through MCP. `report`: the closing message as an argument."""
    text: str = ""
    """The command, the prompt, the report, the code, a commit's message or a pull request's body."""
    cwd: str = ""
    dialect: Literal["bash", "powershell", "cmd"] = "bash"
    changes: tuple[FileChange, ...] = ()
    reads: tuple[str, ...] = ()
    kinds: frozenset[Kind] = frozenset()
    operation: Operation = ""
    agent: str = ""
    """The type of subagent, or the model family of a reviewer."""
    todos: tuple[Todo, ...] = ()
