"""Changes a real git work tree, for the hooks that look at one."""

import os
import subprocess


def git(*arguments, when=""):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    environment = os.environ | {"GIT_COMMITTER_DATE": when}
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, env=environment)


def write(path, text="total = start\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
