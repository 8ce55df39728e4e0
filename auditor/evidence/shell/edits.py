"""Commands that change files."""

import posixpath
import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from auditor.evidence.parsed import FileChange, Step
from auditor.evidence.paths import classify, expand_braces
from auditor.evidence.shell.rulebook import Call
from auditor.evidence.signals import signal, tool_names
from auditor.patterns import compiled

_SUBSTITUTE = r"[\d,$ ]*+s([/|#@,:!])((?:(?!\1)[^\\]|\\.)*+)\1((?:(?!\1)[^\\]|\\.)*+)\1[gIi\d]*+;?"
_INSERT = r"(?:\d++|\$|/[^/]*+/) ?[ai](?:\\\n?| )(.*)"
_TRIMS_LINES = r"s/(?:\[ \\t\]|\[\[:(?:space|blank):\]\]|\\s| |\\r)\\?[*+]?\$//g?"
_LISTS_FILES = r" (?:-[a-zA-Z]{0,4}l[a-zA-Z]{0,4}|--files(?:-with-matches)?|ls-files)(?!\S)"
_EXTENSION = (
    r"(?:(?:--include|--glob|-g)[= ](?:\*\*/)?\*\.|(?:ls-files|--) \*\.|^rg .*(?:-t ?|--type[= ]))(\w{1,8})(?!\S)"
)


def file_changes(paths: Iterable[str], change: FileChange) -> tuple[FileChange, ...]:
    """The same change to each of some paths. Devices and descriptors are not files."""
    files = (each for path in paths for each in expand_braces(path))
    return tuple(
        replace(change, path=file)
        for file in files
        if not file.startswith(("/dev/", "/proc/", "&", ">(")) and file != "-"
    )


def patches_source(script: str, changes: Iterable[FileChange]) -> bool:
    """Whether a script is a means of editing, rather than a program of the project that writes its output."""
    is_throwaway = classify(script).role == "scratch"
    return any(
        (is_throwaway or change.how == "edit") and classify(change.path).role in ("code", "test") for change in changes
    )


def _edited(call: Call, changes: tuple[FileChange, ...]) -> Step:
    return replace(call.step, role="edit" if changes else "inert", changes=changes)


def found_files(argv: Sequence[str]) -> str:
    """The files that a `find` command lists, as a glob."""
    root = argv[1] if len(argv) > 1 and argv[1][:1] not in "-(!" else "."
    named = (
        argv[at + 1]
        for at in range(1, len(argv) - 1)
        if argv[at] in ("-name", "-iname") and argv[at - 1] not in ("!", "-not")
    )
    return f"{root.rstrip('/')}/**/{next(named, '*')}"


def listed_files(argv: Sequence[str]) -> str:
    """The files that `grep -l`, `rg -l` or `git ls-files` lists, as a glob, if it shows their kind or their folder."""
    words = " ".join(argv[:30])[:1000] if argv[:1] in (("grep",), ("rg",), ("git",)) else ""
    if not words or not compiled(_LISTS_FILES).search(words):
        return ""
    if found := re.search(_EXTENSION, words):
        return f"./**/*.{found[1]}"
    return f"{argv[-1].rstrip('/')}/**/*" if signal("source-folder", argv[-1]) else ""


def stream_editor(call: Call) -> Step:
    """`sed`, `awk`, `yq` and `sd`: readers, unless told to work in place."""
    scripts, operands = call.values("code"), call.operands
    in_place = call.has("in_place") or (call.rule.entry.get("role") == "edit" and len(operands) > 2)
    # BSD sed takes the backup's suffix as a word of its own.
    if in_place and len(operands) > 1 and operands[0] in ("", ".bak", ".orig", "inplace"):
        operands = operands[1:]
    if not call.has("code"):
        length = call.rule.entry.get("skip", 1)
        scripts, operands = operands[:length], operands[length:]
    if in_place:
        return edited_in_place(call, scripts, operands)
    return replace(call.step, role="read", reads=tuple(operands))


def edited_in_place(call: Call, scripts: list[str], files: list[str]) -> Step:
    """An edit of `files` by scripts such as sed's. One plain substitution gives the old and new text."""
    if len(scripts) == 1 and re.fullmatch(_TRIMS_LINES, scripts[0]):
        return _edited(call, file_changes(files, FileChange("", "format")))
    old, new = _replacement(scripts[0]) if len(scripts) == 1 else (None, None)
    return _edited(call, file_changes(files, FileChange("", "edit", old, new)))


def _replacement(script: str) -> tuple[str | None, str | None]:
    """The text that a one-command `sed` script takes out and puts in."""
    if found := re.fullmatch(_SUBSTITUTE, script.strip(), re.S):
        return _literal(found[2]), _literal(found[3])
    if found := re.fullmatch(r"/((?:[^/\\]|\\.)++)/d", script):
        return _literal(found[1]), ""
    if found := re.fullmatch(_INSERT, script, re.S):
        return "", _literal(found[1])
    return None, None


def _literal(pattern: str) -> str:
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "t": "\t"}.get(found[1], found[1]), pattern, flags=re.S)


def codemod(call: Call) -> Step:
    """A rewrite of the source files and source folders among the operands; of unknown files if there is none."""
    folders = [f"{word.rstrip('/')}/**/*" for word in call.operands if signal("source-folder", word)]
    files = [word for word in call.operands if classify(word).role in ("code", "test") and classify(word).language]
    return _edited(call, file_changes(folders + files or [""], FileChange("", "edit")))


def write(call: Call) -> Step:
    """`tee`, `Set-Content` and the like."""
    files, operands = call.values("files"), call.operands
    text = next(iter(call.values("text")), call.stdin)
    if call.options.caseless:
        if not files:
            files, operands = operands[:1], operands[1:]
        text = operands[0] if operands and operands[0] else text
    else:
        files = files + operands
    if "directory" in map(str.lower, call.values("type")):
        return _edited(call, ())
    appends = call.has("appends") or call.rule.entry.get("how") == "append"
    step = _edited(call, file_changes(files, FileChange("", "append" if appends else "write", new=text)))
    return replace(step, output_to=files[0]) if step.changes else step


def _paths(call: Call) -> list[str]:
    """Operands without the switches of cmd, such as `/s`."""
    return [word for word in call.operands if not (call.options.caseless and len(word) == 2 and word[0] == "/")]


def remove(call: Call) -> Step:
    """A deletion of the named files, unless a flag spares them."""
    files = [file for file in call.values("files") + _paths(call) if file]
    return _edited(call, () if call.has("spares") else file_changes(files, FileChange("", "delete")))


def transfer(call: Call) -> Step:
    """A copy or a move."""
    paths = [each for path in call.values("files") + _paths(call) for each in expand_braces(path)]
    *sources, destination = paths + call.values("destination") + [f"{folder}/" for folder in call.values("folder")] or [
        ""
    ]
    if ":" in destination[2:] and call.argv[0] in tool_names("uploaders"):
        return replace(call.step, role="operation", operation="deploy")
    if ":" in destination[2:] or destination.startswith("/dev/") or any(":" in source[2:] for source in sources):
        return _edited(call, ())
    changes = []
    for source in sources:
        name = posixpath.basename(source.replace("\\", "/").rstrip("/"))
        looks_like_folder = (
            "." in name[1:] and "." not in posixpath.basename(destination) and classify(destination).role == "other"
        )
        into_folder = len(sources) > 1 or destination.endswith(("/", "\\", ".")) or looks_like_folder
        path = f"{destination.rstrip('/')}/{name}" if into_folder else destination
        changes.append(FileChange(path, call.rule.entry["how"], source=source))
    return _edited(call, tuple(changes))


def patch(call: Call) -> Step:
    """`patch`, `git apply` and `apply_patch`."""
    from auditor.evidence.edits.patches import read_patch

    if call.has("spares"):
        return replace(call.step, role="read")
    inline = [operand for operand in call.operands if "\n" in operand]
    operands = [operand for operand in call.operands if "\n" not in operand and operand != "-"]
    # The operand of `patch` is the file to change; that of `git apply` is the patch.
    target = operands.pop(0) if operands and call.rule.entry.get("operands") == "target" else ""
    files = call.values("files") + operands
    text = inline[0] if inline else call.source if files else call.stdin
    changes = tuple(read_patch(text)) if text else ()
    changes = changes or (FileChange(""),)
    if target:
        changes = tuple(replace(change, path=target) for change in changes)
    if call.has("reverses"):
        changes = tuple(replace(change, old=change.new, new=change.old) for change in changes)
    return replace(_edited(call, changes), reads=tuple(files))


def _names_files(word: str) -> bool:
    """Tells a path from a branch such as `docs/intro` or `v1.2`."""
    return word == "." or word.endswith("/") or (classify(word).role != "other" and "." in word.rpartition("/")[2])


def checkout(call: Call) -> Step:
    """`git checkout` and `git switch` restore files, start a branch where the tree already is, or change the tree."""
    if "--" in call.argv:
        files = list(call.argv[call.argv.index("--") + 1 :])
    else:
        files = [word for word in call.operands if _names_files(word)]
    if call.has("branches"):
        has_start_point = len(call.operands) + len(call.values("branches")) > 1
        return call.step if has_start_point else replace(call.step, role="inert", operation="")
    return replace(_edited(call, file_changes(files, FileChange("", "restore"))), operation="") if files else call.step


def restore(call: Call) -> Step:
    """A return of the named files to their committed text, unless only the index is meant."""
    only_the_index = call.has("spares") and not call.has("worktree")
    return _edited(call, () if only_the_index else file_changes(call.operands, FileChange("", "restore")))
