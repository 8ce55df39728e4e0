import pickle

import pytest
import rtoml
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from auditor.config import Config, find_config, load_config, parse_config
from auditor.config.loader import own_part
from auditor.config.schema import json_schema
from auditor.config.settings import ClaimPhrase, Gate, VerifyCommand, Waiver
from auditor.model import InputError

EVERYTHING = """
version = 1
ignore = ["generated/**"]

[[verify]]
command = "./ci.sh"
kinds = ["tests", "lint"]

[[claims]]
phrase = "ship it"
kind = "done"

[levels]
stale-claim = "off"

[tools]
mcp__box__run = "shell"

[waivers]
"0a1b" = "checked on staging"

[[gates]]
paths = ["src/**"]
require = ["tests", "review"]
commands = ["make e2e"]
before = ["commit"]
reviewer = "subagent"
"""


def test_every_key():
    config = parse_config(EVERYTHING, "auditor.toml")
    assert config == Config(
        verify=(VerifyCommand("./ci.sh", ("tests", "lint")),),
        claims=(ClaimPhrase("ship it", "done"),),
        ignore=("generated/**",),
        levels={"stale-claim": "off"},
        tools={"mcp__box__run": "shell"},
        waivers=(Waiver("0a1b", "checked on staging"),),
        gates=(Gate(("src/**",), ("tests", "review"), ("make e2e",), ("commit",), "subagent"),),
    )
    assert pickle.loads(pickle.dumps([config, Config()])) == [config, Config()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ignores = []", "ignores: unknown key; did you mean `ignore`?"),
        ('ignore = "a"', "ignore: must be a list"),
        ("ignore = [3]", "ignore[1]: must be a string"),
        ("version = 2", "version: this auditor reads version 1, not 2"),
        ('[verify]\ncommand = "x"', "verify: must be a list of tables, each headed [[verify]]"),
        ('[[verify]]\ncomand = "x"', "verify[1].comand: unknown key; did you mean `command`?"),
        ('[[verify]]\ncommand = " "', "verify[1].command: must not be blank"),
        ('[[claims]]\nphrase = "x"', "claims[1].kind: this key is required"),
        ('[[claims]]\nphrase = "x"\nkind = "test"', "claims[1].kind: `test` is not allowed; did you mean `tests`?"),
        ('[levels]\nstale_claim = "off"', "levels.stale_claim: unknown rule; did you mean `stale-claim`?"),
        ('[levels]\nstale-claim = "loud"', "choose from error, warning, note, off"),
        ('[tools]\nbox = "shel"', "tools.box: `shel` is not allowed; did you mean `shell`?"),
        ('[waivers]\n0a1b = ""', "waivers.0a1b: a waiver needs a reason"),
        ('[[gates]]\npaths = ["a"]', "gates[1]: a gate needs `require` or `commands`"),
        ("[tool.auditor]\nlevel = 1", "tool.auditor.level: unknown key; did you mean `levels`?"),
        ('claims = ["ship it"]', "claims[1]: must be a list of tables, each headed [[claims]], with the keys phrase"),
        ('[[waivers]]\nid = "0a1b"', 'waivers: a waiver needs a reason, as in "ID" ='),
        ('[levels]\nstale-claim = "ERROR"', "did you mean `error`?"),
        ("[tool]\nauditor = 1", "tool.auditor: must be a table"),
        ("ignore = [", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(InputError) as caught:
        parse_config(text, "auditor.toml")
    assert caught.value.path == "auditor.toml"
    assert message in caught.value.message


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


@given(st.data())
def test_the_loader_and_the_schema_agree(data):
    table = rtoml.loads(EVERYTHING)
    parent, key = data.draw(st.sampled_from(list(slots(table))))
    value = data.draw(st.sampled_from([None, "", " ", "x", "tests", 1, 2, 1.0, True, [], ["x"], {}, {"x": "y"}, [{}]]))
    if value is None:
        del parent[key]
    else:
        parent[key] = value
    text = rtoml.dumps(table)
    # JSON Schema takes 1.0 for the integer 1.
    if Draft202012Validator(json_schema()).is_valid(table) and not isinstance(value, float):
        parse_config(text, "auditor.toml")
    else:
        with pytest.raises(InputError, match=r"auditor.toml: \w+.*: \S"):
            parse_config(text, "auditor.toml")


def test_every_mistake_is_told_at_once():
    with pytest.raises(InputError) as caught:
        parse_config('ignore = [""]\nverify = [3, {command = "x", kinds = []}]', "auditor.toml")
    assert [line.split(":")[0].strip() for line in caught.value.message.splitlines()] == [
        "ignore[1]",
        "verify[1]",
        "verify[2].kinds",
    ]


@pytest.mark.parametrize(
    "ours",
    [
        '[[tool.auditor.gates]]\nrequire = ["lint"]\n[tool.auditor.levels]\nstale-claim = "off"',
        'verify = [{command = "a", kinds = ["lint"]}, "b", "c"]\nwaivers = {"a.b" = "é\\n"}\nignore = ["x"]',
        "",
    ],
)
def test_our_part_of_a_pyproject_gives_the_same_config(ours):
    text = f'[tool.other]\nindex = "private"\n[tool.auditor]\n{ours}'
    part = own_part(text, "pyproject.toml")
    assert "private" not in part
    assert parse_config(part, "pyproject.toml") == parse_config(text, "pyproject.toml")


def test_the_nearest_file_with_our_settings_wins(tmp_path):
    inner = tmp_path / "a" / "b"
    inner.mkdir(parents=True)
    (tmp_path / "auditor.toml").write_text('\ufeffignore = ["outer"]')
    (inner / "pyproject.toml").write_text('[project]\ndependencies = ["transcript-auditor"]')
    (inner.parent / "pyproject.toml").write_text("broken [")
    assert load_config(None, str(inner)).ignore == ("outer",)

    (inner / "pyproject.toml").write_text('[tool.auditor]\nignore = ["inner"]')
    assert load_config(None, str(inner)).ignore == ("inner",)
    assert load_config(str(tmp_path / "auditor.toml"), str(inner)).ignore == ("outer",)

    (inner / "auditor.toml").write_text("")
    assert find_config(str(inner)) == str(inner / "auditor.toml")


def test_a_broken_pyproject_with_our_table_is_an_error(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.auditor]\nignore = [")
    with pytest.raises(InputError, match="not valid TOML"):
        load_config(None, str(tmp_path))


def test_a_missing_config_is_an_error_only_if_it_was_named(tmp_path):
    assert load_config(None, str(tmp_path)) == Config()
    with pytest.raises(InputError, match="cannot read the config"):
        load_config(str(tmp_path / "none.toml"), ".")


def test_a_bare_verify_command_backs_tests():
    config = parse_config('verify = ["./ci.sh", {command = "./style.sh", kinds = ["lint"]}]', "auditor.toml")
    assert config.verify == (VerifyCommand("./ci.sh", ("tests",)), VerifyCommand("./style.sh", ("lint",)))
