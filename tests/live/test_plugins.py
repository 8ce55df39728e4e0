"""The Claude Code plugin and the Gemini CLI extension hold the entries that `auditor install` would write."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest

from auditor.cli.entry import main
from auditor.live.clients import CLAUDE, GEMINI, START_EVENT
from auditor.live.hook.options import HookOptions
from auditor.live.install.entries import PORTABLE_PROGRAM, set_entries, wanted_entries
from tests.live.work_tree import write

ROOT = Path(__file__).parents[2]
PLUGIN, EXTENSION = ROOT / "plugins/claude-code", ROOT / "plugins/gemini-cli"


def read(path):
    return json.loads(path.read_text())


@pytest.mark.parametrize(("client", "folder"), [(CLAUDE, PLUGIN), (GEMINI, EXTENSION)], ids=["claude", "gemini"])
def test_the_hooks_are_the_default_ones(client, folder):
    wanted = {}
    set_entries(wanted, client, "", wanted_entries(client, PORTABLE_PROGRAM, HookOptions(source="plugin")))
    # A start cannot be held back, so there the client may show that the program is missing.
    wanted["hooks"][START_EVENT][0]["hooks"][0]["command"] = "auditor hook --entry-version 1 --source plugin"
    assert read(folder / "hooks/hooks.json") == wanted


def test_the_manifests_fit_the_package():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    [listed] = read(ROOT / ".claude-plugin/marketplace.json")["plugins"]
    for manifest in (ROOT / listed["source"] / ".claude-plugin/plugin.json", EXTENSION / "gemini-extension.json"):
        assert (read(manifest)["name"], read(manifest)["version"]) == (listed["name"], version)


@pytest.mark.parametrize("is_enabled", [True, False])
def test_doctor_shows_a_plugin_that_is_enabled(project, scratch_home, capsys, is_enabled):
    shutil.copytree(PLUGIN, scratch_home / ".claude/plugins/cache/shop/auditor/0.1.0")
    write(scratch_home / ".claude/settings.json", '{"enabledPlugins": {"auditor@shop": true}}')
    write(project / ".claude/settings.local.json", json.dumps({"enabledPlugins": {"auditor@shop": is_enabled}}))
    main(["doctor"])
    assert ("auditor install claude" not in capsys.readouterr().out) == is_enabled


def test_doctor_says_when_the_extension_lacks_the_program(project, scratch_home, monkeypatch, capsys):
    shutil.copytree(EXTENSION, scratch_home / ".gemini/extensions/auditor")
    monkeypatch.setenv("PATH", str(project))
    main(["doctor"])
    assert "auditor was not found" in capsys.readouterr().out
