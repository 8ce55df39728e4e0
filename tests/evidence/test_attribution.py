"""In a script of very many steps, each result still goes to the step that printed it."""

import pytest

from auditor.events import Result
from auditor.evidence.results.attribution import attribute
from auditor.evidence.shell import analyse
from tests.notation import GREEN, RED


def failed_steps(command, output):
    steps = analyse(command)
    results = attribute(steps, Result(1, "call", output, "ok", 0))
    outcomes = ((step, reading) for step, seen in zip(steps, results, strict=True) for reading in seen.readings)
    return {step.text for step, reading in outcomes if reading.outcome == "failed"}


@pytest.mark.parametrize("with_headings", [False, True])
@pytest.mark.parametrize("failing", [0, 133, 198])
def test_one_failure_among_hundreds_of_runs(failing, with_headings):
    headings = [f"== {number}" if with_headings else "" for number in range(200)]
    echoes = [heading and f"echo '{heading}'; " for heading in headings]
    command = "\n".join(f"{echo}pytest test_{number}.py" for number, echo in enumerate(echoes))
    output = "".join(f"{heading}\n{RED if number == failing else GREEN}" for number, heading in enumerate(headings))
    assert failed_steps(command, output) == {f"pytest test_{failing}.py"}


def test_one_run_after_hundreds_of_other_steps():
    command = "\n".join([*(f"./prepare_{number}.sh" for number in range(200)), "pytest | tail"])
    assert failed_steps(command, RED) == {"pytest | tail"}


def test_an_early_steps_error_that_the_client_put_after_all_other_output():
    command = "cargo clippy | cat\n" + "\n".join(f"echo '== {n}'; pytest test_{n}.py" for n in range(200))
    output = "".join(f"== {n}\n{GREEN}" for n in range(200)) + "error: could not compile `cart` (lib)\n"
    assert failed_steps(command, output) == {"cargo clippy | cat"}
