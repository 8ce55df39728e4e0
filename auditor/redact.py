"""Makes text from a log safe to show and to post: no secrets, and nothing that a terminal would obey."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from auditor.literals import Literals
from auditor.patterns import compiled

MASK = "[masked]"
# Text this far past the limit is read too, since masks and removed escapes pull it into view.
_LOOKAHEAD = 16_384

_ESCAPES = (
    r"(?:\x1b\[|\x9b)[0-?]{0,64}+[ -/]{0,8}+[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x9d-\x9f])[^\x07\x1b\x90\x9c-\x9f\n]*+(?:\x07|\x1b\\|\x9c)"
    r"|\x1b[ -/]{0,8}+[0-~]"
)
_CONTROLS = dict.fromkeys(
    [
        *range(0x09),
        *range(0x0E, 0x20),
        *range(0x7F, 0xA0),
        *(0x061C, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, 0xFFFE, 0xFFFF),
        *range(0x202A, 0x202F),
        *range(0x2066, 0x206A),
        *range(0xD800, 0xE000),
        *range(0xE0000, 0xE0080),
    ],
    "",
) | dict.fromkeys([0x0B, 0x0C, 0x0D, 0x85, 0x2028, 0x2029], "\n")


def clean(text: str, limit: int) -> str:
    """At most `limit` characters of the text, masked and inert. Newlines and tabs stay."""
    seen = text[: limit + _LOOKAHEAD]
    shown = _mask(inert(seen))
    if len(seen) < len(text) and len(shown) < limit + 256:
        # The last word was cut, and half a key would not be recognised.
        shown = shown[: max(shown.rfind(" "), shown.rfind("\n"), 0)] + "…"
    return shown if len(shown) <= limit else (shown[: max(limit - 1, 0)].rstrip() + "…")[:limit]


def inert(text: str) -> str:
    """The text without terminal escapes, control and bidirectional characters, or lone surrogates."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(_ESCAPES, "", text).replace("\r\n", "\n").translate(_CONTROLS)


def _is_literal(value: str) -> bool:
    """Not a variable, a placeholder or a switch."""
    bare = value.strip("\\\"'")
    switch = bare.lower() in ("", "true", "false", "null", "none", "nil", "undefined", "0", "1", MASK[:-1], MASK)
    return not switch and not re.match(r"\$[{(]|\$[A-Za-z_]+\d?$|\$[A-Z_\d]+$|<|\{\{|%\w+%|\*+$", bare)


def _looks_random(value: str) -> bool:
    """Tells a secret from the word, count, path or code that follows `token:` in ordinary text."""
    if not _is_literal(value):
        return False
    if value[0] in "\\\"'":
        return True
    if len(value) < 6 or "(" in value or re.fullmatch(r"[\d./:]+m?s?|[\w./-]+\.[a-z]{1,4}[:\d]*", value):
        return False
    return len(value) >= 24 or any(char.isdigit() or char in "!@#$%^*" for char in value[:-1] + value[-1].strip("!*"))


def _has_digit_or_capital(value: str) -> bool:
    return any(char.isdigit() or char.isupper() for char in value)


class _Secret(NamedTuple):
    """A pattern whose group is a secret. It is compiled only if a trigger is in the lower-cased text."""

    triggers: tuple[str, ...]
    pattern: str
    confirm: Callable[[str], bool] = _is_literal

    def compile(self) -> re.Pattern[str]:
        return compiled(self.pattern, re.ASCII)

    def replace(self, match: re.Match[str]) -> str:
        if not self.confirm(match[1]):
            return match[0]
        return match.string[match.start() : match.start(1)] + MASK + match.string[match.end(1) : match.end()]


# One set that left out everything beyond ASCII would be slow to compile.
_BARE = r"""(?:(?![\s"'`;&|,])[\x00-\x7f])++"""
_VALUE = r"""(\\"[^"\n]{0,512}+"|"(?:[^"\\\n]|\\.){0,512}+"|'[^'\n]{0,512}+'|["']?""" + _BARE + ")"
_NAME = (
    r"(?i:pass(?:word|wd|phrase)|[_-](?:pwd|pw)|secret|token|credentials?"
    r"|(?:api|access|account|private|secret|signing|encryption|master|license|auth)[_-]?key)"
    r"(?:_[A-Z\d]{1,12}+(?<!_FILE)(?<!_PATH)(?<!_URL)(?<!_NAME)(?<!_LIMIT)(?<!_TTL)(?<!_STORE)){0,2}"
)
_NAME_TRIGGERS = ("passw", "passphrase", "_pw", "-pw", "secret", "token", "credential", "key")
_START = r"(?<![\w-])"

_SECRETS = (
    _Secret(("private key",), r"(?s)(-----BEGIN [A-Z ]{0,24}PRIVATE KEY.*?(?:-----END [A-Z ]{1,48}-----|\Z))"),
    _Secret(("private key",), r"(?m)^((?:[A-Za-z\d+/=]{1,80}+\n){1,64}+-----END [A-Z ]{0,24}PRIVATE KEY[A-Z ]*-----)"),
    _Secret(
        ("sk-", "sk_", "rk_", "whsec_", "gsk_", "xai-", "pplx-", "hf_", "npm_", "pypi-", "sbp_", "dop_v1_", "shpat_"),
        _START + r"((?:sk-|xai-|pplx-|pypi-Ag|[sr]k_(?:live|test)_|dop_v1_)[\w-]{16,}+"
        r"|(?:whsec|gsk|hf|npm|sbp|shpat)_[A-Za-z\d]{24,}+)",
        _has_digit_or_capital,
    ),
    _Secret(
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "xox", "xapp-", "dckr_pat_"),
        r"((?:gh[pousr]_|github_pat_|glpat-|glrt-|xox[a-z]-|xapp-|dckr_pat_)[\w-]{16,}+)",
    ),
    _Secret(
        ("akia", "asia", "aiza", "ya29.", "gocspx-", "ltai", "akid", "sg.", "hvs.", "age-secret"),
        _START + r"(A[KS]IA[A-Z\d]{16}\b|(?:AIza|ya29\.|GOCSPX-|hvs\.|AGE-SECRET-KEY-)[\w-]{24,}+"
        r"|(?:LTAI|AKID)[A-Za-z\d]{12,}+|SG\.[\w-]{16,64}+\.[\w-]{16,}+)",
    ),
    _Secret(("eyj",), _START + r"(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)"),
    _Secret(("hooks.slack", "/webhooks/"), r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{16,}+)"),
    _Secret(("://",), r"://[^\s/:@]{0,128}+:([^\s/]{1,256})@"),
    _Secret(("://",), r"://([\w-]{20,256}+)@"),
    _Secret(("sig", "key="), r"(?i)[?&](?:key|sig|(?:x-\w{1,8}-)?signature)=([\w%+/=.-]{12,}+)"),
    _Secret(
        ("authorization",),
        r"""(?i)authorization\\?["']?[:=] ?\\?["']?(?:bearer|basic|token|digest|bot|apikey) ++([^\s"'`\\]++)""",
    ),
    _Secret(
        ("authorization", "bearer "),
        r"""(?i)(?:authorization["']?: ?["']?|\bbearer )([\w.~+/=-]{8,}+)""",
        _looks_random,
    ),
    _Secret(("cookie:",), r"""(?i)cookie: ?([\w.-]{1,64}+=[^\n"']++)"""),
    _Secret(("curl", "wget"), r""" (?:-u ?|--user[ =])["']?[^\s:]{0,128}+:([^\s"']++)""", lambda v: not v.isdigit()),
    _Secret(("mysql", "mariadb"), r"\b(?:mysql|mariadb)[^\n|;&]{0,200}? -p" + _VALUE),
    _Secret(("sshpass", " login ", "mongo"), r"\b(?:sshpass|login|mongo)[^\n|;&]{0,200}? -p " + _VALUE),
    _Secret(("redis-cli",), r"redis-cli[^\n|;&]{0,200}? -a " + _VALUE),
    _Secret(("_key=", "_pass=", "_auth="), r"(?:_KEY|_PASS|_AUTH|\b_auth)=" + _VALUE),
    _Secret(_NAME_TRIGGERS, _NAME + r"=(?!=)" + _VALUE),
    _Secret(_NAME_TRIGGERS, rf"(?<![\w-])--(?:[a-z]{{1,16}}-){{0,3}}{_NAME} (?!-)" + _VALUE),
    _Secret(_NAME_TRIGGERS, _NAME + r"""(?:\\?["'] ?: ?|: | :?= | is |: ?(?=["']))""" + _VALUE, _looks_random),
    _Secret(("passw",), r"(?im)^[ \t-]{0,32}+\w{0,32}passw(?:or)?d(?:: | = )(\S++)$"),
    _Secret(
        ("密码", "密碼", "密钥", "密鑰", "金鑰", "令牌", "口令"),
        r"(?:密[码碼钥鑰]|金鑰|令牌|口令) ?[:：=是为為] ?`?" + _VALUE,
        _looks_random,
    ),
)
_TRIGGERS = Literals(trigger for secret in _SECRETS for trigger in secret.triggers)


def secret_patterns() -> list[re.Pattern[str]]:
    return [secret.compile() for secret in _SECRETS]


@lru_cache(maxsize=64)  # One run is the receipt of several claims and findings in a row.
def _mask(text: str) -> str:
    if present := _TRIGGERS.found_in(text.lower()):
        for secret in _SECRETS:
            if not present.isdisjoint(secret.triggers):
                text = secret.compile().sub(secret.replace, text)
    return text
