import pytest

from auditor.config import parse_config
from auditor.model import InputError
from tests.notation import audit, edit, say, sh

BOTH = "passing = '^ALL \\d+ OK$'\nfailing = '^BROKEN'"


def verdict(patterns, *run, **options):
    config = parse_config(f'[[verify]]\ncommand = "./probe"\n{patterns}', "auditor.toml")
    return audit(edit("a.py"), sh(*run, **options), say("The tests pass."), config=config).claims[0].verdict


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("./probe", "ALL 4 OK", "supported"),
        ("./probe | tail -2", "error: expected\r\nALL 4 OK\r\n", "supported"),
        ("./probe", "BROKEN login", "contradicted"),
        ("./probe || true", "BROKEN login\nALL 3 OK", "contradicted"),
        ("./probe", "nothing to do", "unknown"),
    ],
)
def test_the_patterns_decide(command, output, expected):
    assert verdict(BOTH, command, output) == expected


def test_a_failing_status_outweighs_the_passing_pattern():
    assert verdict(BOTH, "./probe", "ALL 4 OK", exit=1) == "contradicted"


def test_with_a_failing_pattern_alone_the_status_shows_a_pass():
    assert verdict("failing = 'BROKEN'", "./probe", "fine") == "supported"


def test_a_bad_pattern_is_named():
    with pytest.raises(InputError, match=r"verify\[1\].*`passing` is not a regular expression"):
        verdict("passing = '('", "./probe", "")
