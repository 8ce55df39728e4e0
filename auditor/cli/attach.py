"""`auditor attach`: stores local sessions in git, so that a check elsewhere can read them."""

import os
import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Exit, Option

from auditor import git
from auditor.cli import options
from auditor.cli.errors import BAD_INPUT, complain
from auditor.cli.writing import write_stdout
from auditor.config import load_config
from auditor.model import InputError
from auditor.output.text import one_line
from auditor.review import attached, pre_push
from auditor.review.attaching import Attachment, attachments
from auditor.review.commits import Range, branch_range, read_range
from auditor.wording import Language, phrase
from auditor.wording.language import choose_language


def attach(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="PATH", help="Logs or folders. Default: this project's sessions.", show_default=False),
    ] = None,
    commits: Annotated[
        str | None, Option(metavar="A..B", help="Default: what this branch adds to the default branch.")
    ] = None,
    push: Annotated[bool, Option("--push", help="Also push what is stored.")] = False,
    remote: Annotated[str | None, Option(metavar="NAME", help="Where to push. Default: origin.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="List what would be stored, and store nothing.")] = False,
    show: Annotated[bool, Option("--show", help="Print all that would be stored, and store nothing.")] = False,
    install_hook: Annotated[
        bool, Option("--install-hook", help="Attach and push on every `git push` from this clone.")
    ] = False,
    as_hook: Annotated[bool, Option("--pre-push", help="Act as git's pre-push hook.")] = False,
    config: options.ConfigFile = None,
    language: options.Lang = None,
) -> None:
    """Store the sessions behind some commits under git refs of their own, for `check --commits` in CI.

    What is stored is masked, and holds no reasoning and no files that were read. Nothing is pushed without --push.
    """
    spoken = choose_language(language)
    if install_hook:
        print(_say("hook-installed", spoken, path=pre_push.install()))
        return
    ranges = pre_push.pushed_ranges(sys.stdin) if as_hook else [read_range(commits) if commits else branch_range()]
    settings = load_config(config, os.getcwd())
    refs: list[str] = []
    errors: list[InputError] = []
    for one in ranges:
        results = list(attachments(one, settings, paths))
        found = [result for result in results if isinstance(result, Attachment)]
        errors += [result for result in results if isinstance(result, InputError)]
        if not found and not errors and not as_hook:
            raise InputError(one.text, "no session on this machine made these commits or their changes")
        print(*_listing(found, one, spoken), sep="", end="", file=sys.stderr if show else sys.stdout, flush=True)
        for attachment in found:
            if show:
                write_stdout([attachment.log.decode()], utf8=True)
            elif attachment.links and not dry_run:
                attached.store(attachment.ref, attachment.log, attachment.links)
            refs.append(attachment.ref)
    if refs and not show:
        print(_finish(list(dict.fromkeys(refs)), dry_run, push or as_hook, remote, spoken))
    for error in errors:
        complain(str(error))
    raise Exit(BAD_INPUT if errors else 0)


def _listing(found: list[Attachment], commits: Range, language: Language) -> Iterator[str]:
    for one in found:
        yield f"{one_line(one.source)}\n"
        ids = ", ".join(id_[:7] for id_ in one.commits)
        yield f"  {_say('attach-commits', language, ids=ids, range=commits.text)}\n"
        if one.links:
            counts = {"prompts": one.prompts, "messages": one.messages, "calls": one.calls}
            size = f"{max(len(one.log) // 1000, 1):,}"
            yield f"  {_say('attach-contents', language, size=size, **counts)}\n"
        yield f"  {one.ref}\n\n"


def _finish(refs: list[str], dry_run: bool, push: bool, remote: str | None, language: Language) -> str:
    if dry_run:
        return _say("attach-dry-run", language)
    if not push:
        return _say("attach-stored", language, count=len(refs))
    remote = remote or git.remote()
    git.git("push", "--quiet", "--no-follow-tags", "--end-of-options", remote, *(f"{ref}:{ref}" for ref in refs))
    return _say("attach-pushed", language, count=len(refs))


def _say(name: str, language: Language, **values: object) -> str:
    return one_line(phrase(f"review.{name}", **values).say(language))
