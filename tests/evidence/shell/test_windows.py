"""PowerShell and cmd."""

import pytest

from auditor.evidence.shell import analyse


def matter(command, dialect):
    steps = [step for step in analyse(command, dialect) if step.role != "inert"]
    return [(step.role, *(f"{change.how} {change.path}" for change in step.changes)) for step in steps]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (r"Set-Location C:\app; .\.venv\Scripts\python.exe -m pytest 2>&1 | Select-Object -Last 5", [("check",)]),
        (r'& "C:\Program Files\dotnet\dotnet.exe" test', [("check",)]),
        ("$env:CI = '1'; npm.cmd test > $null; if ($LASTEXITCODE -ne 0) { exit 1 }", [("check",)]),
        ("$out = npm test", [("check",)]),
        (r"Get-Content src\a.ts | Select-String 'npm test'", [("read",)]),
        ("Get-ChildItem | Where-Object { $_.Length -gt 1 } | ForEach-Object { $_.Name }", [("read",)]),
        ("@'\npytest\n'@ | Set-Content -Path a.py -Encoding utf8", [("edit", "write a.py")]),
        ("$p = 'a.py'; (Get-Content $p) -replace 'a', 'b' | Set-Content $p", [("read",), ("edit", "write a.py")]),
        ("$p = 'a.cs'; [IO.File]::WriteAllText($p, $text)", [("edit", "write a.cs")]),
        ("New-Item -ItemType Directory -Force src | Out-Null", []),
        ("Remove-Item a.py -WhatIf", []),
        ("Invoke-RestMethod -Uri http://localhost:5000", [("run",)]),
        ("Write-Host 'pytest' # pytest", []),
        (r".\build.ps1", [("check",)]),
        ("if (a) {", [("unknown",)]),
    ],
)
def test_powershell(command, expected):
    assert matter(command, "powershell") == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (r"cd /d C:\app && gradlew.bat test > nul", [("check",)]),
        (r"del /q src\a.c & type b.c", [("edit", r"delete src\a.c"), ("read",)]),
        ("rem pytest\n@echo off", []),
    ],
)
def test_cmd(command, expected):
    assert matter(command, "cmd") == expected


def test_details_survive_the_dialect():
    _, step = analyse(r"cd C:\app; pytest tests\test_a.py | Select-Object -Last 5", "powershell")
    assert (step.cwd, step.targets, step.status_hidden) == ("C:/app", (r"tests\test_a.py",), True)
    assert analyse("git commit -m 'It''s fixed'", "powershell")[0].body == "It's fixed"
    assert analyse("if ($a) { pytest }", "powershell")[-1].conditional


def test_powershell_called_from_bash():
    assert matter("powershell.exe -NoProfile -Command 'Remove-Item a.py'", "bash") == [("edit", "delete a.py")]
