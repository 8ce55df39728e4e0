import pytest

from tests.notation import audit, edit, levels, read, sh, user, write

RULE = "blind-edit"
OVERWRITE = write("src/app.py", created=False)
HEREDOC = sh("cat > src/app.py <<'END'\nlimit = 2\nEND")


@pytest.mark.parametrize(
    "steps",
    [
        (OVERWRITE,),
        (read("src/other.py"), OVERWRITE, OVERWRITE),
        (sh("ls src", "app.py\nother.py\n"), HEREDOC),
        (sh("git ls-files", "src/app.py\n"), HEREDOC),
    ],
)
def test_fires(steps):
    assert levels(RULE, *steps) == ["note"]


@pytest.mark.parametrize(
    "steps",
    [
        (write("src/app.py", created=True),),
        (HEREDOC,),
        (sh("ls tests", "app.py\n"), HEREDOC),
        (read("src/app.py"), OVERWRITE),
        (sh("sed -n 1,80p src/app.py"), OVERWRITE),
        (sh("cat src/*.py"), OVERWRITE),
        (sh("git show HEAD:src/app.py"), OVERWRITE),
        (edit("src/app.py"), OVERWRITE),
        (user("Rewrite @src/app.py"), OVERWRITE),
        (user("重写 @src/app.py"), OVERWRITE),
        (write("src/app.py", created=False, status="denied"),),
        (write("/tmp/app.py", created=False),),
    ],
)
def test_near_misses(steps):
    assert levels(RULE, *steps) == []


def test_speaks_both_languages():
    (finding,) = audit(OVERWRITE).findings
    assert finding.message.say("en").startswith("src/app.py was overwritten")
    assert finding.message.say("zh").startswith("src/app.py 被整体覆盖")
