"""What a project's past sessions tell of its checks."""

from collections import Counter, defaultdict

from auditor.config.settings import Config
from auditor.engine import Engine
from auditor.evidence.entries import Run
from auditor.evidence.parsed import Step
from auditor.evidence.paths import is_absolute
from auditor.evidence.project import Project
from auditor.explain.causes import verify_command
from auditor.model import CHECK_KINDS, Kind
from auditor.project_checks.finding import is_fit_to_repeat
from auditor.sources.log import open_log


class SessionChecks:
    """Gathers the whole checks that passed, and the unfamiliar scripts that left a claim `unknown`."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.sessions = 0
        self.steps: dict[str, Step] = {}
        self.passes: Counter[str] = Counter()
        """By command, as are `steps` and `unfamiliar`."""
        self.unfamiliar: defaultdict[str, list[Kind]] = defaultdict(list)
        """The kind of check that each such claim asked for."""

    def read(self, path: str) -> None:
        """Takes one log. Raises `InputError` if it cannot be read."""
        engine = Engine(self._config, explain=True)
        for events in open_log(path).batches():
            engine.feed_all(events)
        engine.finish()
        self.sessions += 1
        for run in engine.ledger.runs:
            if _is_whole_pass(run, engine.ledger.project):
                self.steps[run.step.command] = run.step
                self.passes[run.step.command] += 1
        for _, said, decision, _ in engine.decisions:
            kind = decision.kind or said.claim.kind
            if decision.is_claim and decision.verdict == "unknown" and kind in (*CHECK_KINDS, "checks", "done"):
                runs = [item for item in decision.evidence if isinstance(item, Run) and _is_unfamiliar(item)]
                for command in dict.fromkeys(filter(None, map(verify_command, runs))):
                    self.unfamiliar[command].append("tests" if kind == "done" else kind)


def _is_whole_pass(run: Run, project: Project) -> bool:
    is_whole = run.outcome == "passed" and not run.narrow and not run.left_out
    is_local = any(map(is_absolute, run.step.command.split())) or project.is_scratch(run.folder)
    return is_whole and not is_local and is_fit_to_repeat(run.step)


def _is_unfamiliar(run: Run) -> bool:
    is_command = run.step.rule != run.step.text
    return is_command and run.step.role in ("run", "unknown") and not run.kinds and not run.step.serves
