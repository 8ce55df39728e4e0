import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditor.masking import MASK
from auditor.redact import clean, clean_line, inert

RANDOM = "q7Zp" * 9
WORD = "hunter" + "22"


@pytest.mark.parametrize(
    "prefix", ["sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-", "AIza", "hf_", "npm_"]
)
def test_a_key_is_masked_by_its_shape(prefix):
    assert clean(f"用 {prefix}{RANDOM} now", 200) == f"用 {MASK} now"


@pytest.mark.parametrize(
    "template",
    [
        "API_KEY={} pytest",
        "export DB_PASSWORD='{} and more'",
        "STRIPE_KEY={} npm test",
        "GITHUB_TOKEN_PROD={} make",
        "deploy --token {} --prod",
        "deploy --client-secret={}",
        "psql postgres://app:{}@db/app",
        "redis://:p@{}@cache:6379",
        "curl -H 'Authorization: Bearer {}' localhost",
        'curl -H "X-Api-Key: {}" localhost',
        "curl -H 'Cookie: sid={}; a=b' localhost",
        "curl -u admin:{} localhost",
        "curl 'localhost/?access_token={}&page=2'",
        'curl -d "{{\\"password\\":\\"{}\\"}}" localhost',
        '{{"apiKey": "{}"}}',
        "mysql -u root -p{} shop",
        "sshpass -p {} ssh box",
        "docker login -u me -p {}",
        "redis-cli -a {} ping",
        "  password: {}",
        "The password is {}.",
        "数据库密码：{}，测试通过",
        "TOKEN=\x1b[1m{}\x1b[0m",
    ],
)
def test_a_secret_is_masked_by_its_place(template):
    shown = clean(template.format(WORD), 200)
    assert WORD not in shown
    assert MASK in shown
    assert clean(shown, 200) == shown


def test_other_shapes():
    assert clean("AKIA" + "Q7" * 8, 99) == MASK
    assert clean(f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}", 999) == MASK
    assert clean(f"git push https://{RANDOM}@example.org/r", 99) == f"git push https://{MASK}@example.org/r"


@pytest.mark.parametrize("kept", [slice(None), slice(0, -1), slice(1, None)])
def test_a_private_key_is_masked_even_with_one_end_missing(kept):
    label = "RSA PRIVATE" + " KEY-----"
    lines = [f"-----BEGIN {label}", RANDOM, RANDOM, f"-----END {label}"]
    assert clean("$ cat id\n" + "\n".join(lines[kept]), 999) == f"$ cat id\n{MASK}"


@pytest.mark.parametrize(
    "text",
    [
        "12 passed, 1 failed in 0.3s",
        "Committed as 1a2b3c4d5e6f708192a3b4c5d6e7f8091a2b3c4d",
        "tests/test_token.py::test_password_reset PASSED",
        "src/auth/token.ts:12:5 error",
        "ok  \texample.org/pkg/token\t0.21s",
        "pkg/token: 12 passed",
        "Unexpected token: identifier",
        "The token is refreshed, and the password is hashed.",
        "max_tokens=4096 TOKEN_FILE=/run/t",
        "TOKEN=$GITHUB_TOKEN make deploy --token ${TOKEN}",
        "token = lexer.next2()",
        "git push git@example.org:a/b.git https://example.org:8080/a@b",
        "task-list-rendering-with-long-names and sk-learn-compatible-estimators",
        "Bearer authentication works",
        "# pass: 12\nPASS=12 FAIL=0",
        "docker run -u 1000:1000 img curl localhost",
        "mkdir -p build && cargo test -p login",
        "密码重置测试全部通过 👩‍💻",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert clean(text, 500) == text


def test_masking_comes_before_joining_lines():
    assert (
        clean_line("app --config '\n  password: my phrase\n  port: 1'", 99)
        == f"app --config ' password: {MASK} port: 1'"
    )


def test_masking_comes_before_cutting():
    assert clean(f"use ghp_{RANDOM} for this and that", 16) == f"use {MASK} fo…"


def test_half_a_key_at_the_edge_of_a_long_text_is_not_shown():
    text = "\x1b[0m" * 4118 + f"a ghp_{RANDOM}"
    assert clean(text, 100) == "a…"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[31mred\x1b[0m", "red"),
        ("\x1b]8;;http://example.org\x1b\\link\x1b]8;;\x07", "link"),
        ("\x9b2Ja\x1bcb\x08\x00", "ab"),
        ("a\u202eb\u2066c\ud800", "abc"),
        ("a\r\nb\rc\u2028d\te", "a\nb\nc\nd\te"),
    ],
)
def test_controls_are_removed(text, shown):
    assert inert(text) == shown


@given(st.text(st.characters() | st.sampled_from("\x1b[]\x07\ud800")), st.integers(0, 50))
def test_any_text_comes_out_short_and_encodable(text, limit):
    shown = clean(text, limit)
    assert len(shown) <= limit
    assert b"\x1b" not in shown.encode()
