"""Commands that print, read, make a request or carry a message."""

import re

from msgspec.structs import replace

from auditor.evidence.parsed import Step
from auditor.evidence.shell.rulebook import Call
from auditor.evidence.shell.words import unescape

_LOCAL_HOST = r"localhost|127\.|0\.0\.0\.0|\[|10\.|192\.168\.|\$|[^.]*$|.*\.(?:local|localhost|test|internal)$"
_TUNNEL = r"ngrok|trycloudflare|\.(?:ts\.net|nip\.io|lvh\.me|ddev\.site|lan|github\.dev)$|^(?:dev|local)\b|^[\d.]+$|\$"
_MOST_REPEATS = 100


def echo(call: Call) -> Step:
    """The step, with what it prints as its `body`."""
    words, escapes = call.argv[1:], False
    while words and words[0] in ("-n", "-e", "-E", "-ne", "-en"):
        words, escapes = words[1:], escapes or "e" in words[0]
    text = " ".join(call.operands if call.options.caseless else words)
    return replace(call.step, body=unescape(text) if escapes else text)


def printf(call: Call) -> Step:
    """The step, with the filled-in template as its `body`."""
    template, *values = [word for word in call.argv[1:] if word != "--"] or [""]
    pieces = re.split(r"(?<!%)%[-\d.]{0,9}[sdbqif]", unescape(template))
    slots, printed = len(pieces) - 1, []
    for start in range(0, len(values) or 1, slots)[:_MOST_REPEATS] if slots else [0]:
        given = [*values[start : start + slots], *[""] * len(pieces)]
        printed += [piece.replace("%%", "%") + value for piece, value in zip(pieces, given, strict=False)]
    return replace(call.step, body="".join(printed))


def cat(call: Call) -> Step:
    """Given text rather than a file, `cat` only echoes it."""
    files = tuple(operand for operand in call.operands if operand != "-") + tuple(call.values("files"))
    if not files and call.stdin is not None:
        return replace(call.step, role="inert", body=call.stdin)
    return replace(call.step, reads=files, body=call.source or "" if len(files) == 1 else "")


def reader(call: Call) -> Step:
    """The operands are files, after a pattern or program unless an option gave that."""
    skipped = 1 if "code" in call.rule.entry and not call.has("code") else 0
    files = call.operands[skipped:]
    return replace(call.step, reads=tuple(files)) if files else call.step


def request(call: Call) -> Step:
    """A request exercises a server, unless it fetches a file or looks something up on a well-known site."""
    candidates = [*call.values("address"), *call.operands]
    url = next((word for word in candidates if "://" in word), candidates[0] if candidates else "")[:2000]
    if not url:
        return replace(call.step, role="inert")
    address, _, path = url.split("://", 1)[-1].partition("/")
    host = address.rpartition("@")[2].partition(":")[0].lower()
    if re.match(_LOCAL_HOST, host) or re.search(_TUNNEL, host):
        return call.step
    outputs = call.values("output")
    saves = outputs[-1] not in ("/dev/null", "-") if outputs else call.has("downloads") or call.argv[0] == "wget"
    is_reference = any(f".{site}." in f".{host}." for site in call.rule.listed("sites"))
    is_file = path.partition("?")[0].endswith(tuple(call.rule.listed("documents")))
    return replace(call.step, role="read") if saves or is_reference or is_file else replace(call.step, site=host)


def new_checkout(call: Call) -> Step:
    """`git worktree add FOLDER`, or `git clone SOURCE FOLDER` of a repository on this machine."""
    branches = {call.argv[at + 1] for at, word in enumerate(call.argv[:-1]) if word in ("-b", "-B")}
    operands = [operand for operand in call.operands if operand not in branches]
    if "clone" in call.argv:
        is_local = len(operands) == 2 and (":" not in operands[0][2:] or operands[0].startswith("file:"))
        operands = operands[1:] if is_local else []
    return replace(call.step, new_checkout=operands[0]) if operands and "$" not in operands[0] else call.step


def message(call: Call) -> Step:
    """A commit's message, a pull request's body or a reviewer's prompt."""
    parts, files = call.values("body"), call.values("body_file")
    if call.rule.entry.get("operands") == "body":
        parts = [*parts, *(operand for operand in call.operands if operand != "-"), call.stdin or ""]
    elif files:
        parts = [*parts, (call.stdin if files[0] in ("-", "/dev/stdin") else call.source) or ""]
    body = "\n\n".join(part.strip("\n") for part in parts if part)
    if call.rule.entry.get("needs_prose") and " " not in body:
        return Step("", (), "unknown")
    return replace(call.step, body=body, reads=tuple(file for file in files if file not in ("-", "/dev/stdin")))


def api(call: Call) -> Step:
    """`gh api`, by its endpoint and method."""
    endpoint = (call.operands or [""])[0].partition("?")[0]
    method = (call.values("method") or ["POST" if call.has("fields") else "GET"])[-1].upper()
    if method == "PUT" and endpoint.endswith("/merge"):
        return replace(call.step, role="operation", operation="merge")
    if method == "POST" and endpoint.endswith(("/pulls", "/merge_requests")):
        body = next((field[5:] for field in call.values("fields") if field.startswith("body=")), "")
        return replace(call.step, role="operation", operation="pr", body=body)
    if method == "GET" and any(part in endpoint for part in call.rule.listed("ci")):
        return replace(call.step, role="operation", operation="ci")
    return call.step
