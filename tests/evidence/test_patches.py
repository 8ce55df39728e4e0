import pytest

from auditor.evidence.edits.patches import read_patch
from auditor.evidence.parsed import FileChange

ENVELOPE = """*** Begin Patch
*** Add File: new.py
+a = 1
*** Update File: old.py
*** Move to: moved.py
@@ def f():
 keep
-b = 1
+b = 2
*** End of File
*** Delete File: gone.py
*** End Patch
- not part of it
"""
GIT_DIFF = """diff --git a/my query.sql b/my query.sql
index 1..2 100644
--- a/my query.sql
+++ b/my query.sql
@@ -1 +1 @@
--- a comment
+++ b
\\ No newline at end of file
diff --git a/a.py b/b.py
similarity index 100%
rename from a.py
rename to b.py
diff --git a/new.py b/new.py
new file mode 100644
--- /dev/null
+++ b/new.py
@@ -0,0 +1 @@
+a = 1
diff --git a/logo.png b/logo.png
deleted file mode 100644
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_envelope(newline):
    assert read_patch(ENVELOPE.replace("\n", newline)) == (
        FileChange("new.py", "create", new="a = 1"),
        FileChange("moved.py", "move", source="old.py"),
        FileChange("moved.py", "edit", "keep\nb = 1", "keep\nb = 2"),
        FileChange("gone.py", "delete"),
    )


def test_git_diff():
    assert read_patch(GIT_DIFF) == (
        FileChange("my query.sql", "edit", "-- a comment", "++ b"),
        FileChange("b.py", "move", source="a.py"),
        FileChange("new.py", "create", new="a = 1"),
        FileChange("logo.png", "delete"),
    )


def test_a_plain_diff_against_a_backup_is_no_move():
    diff = "--- f.c.orig\t2026-01-05\n+++ f.c\t2026-01-05\n@@ -9,9 +9,9 @@\n-a\n+b\n"
    assert read_patch(diff) == (FileChange("f.c", "edit", "a", "b"),)


@pytest.mark.parametrize("text", ["", "hello", "--- \n+++ \n", "@@\n-a\n+b", "*** Begin Patch\n*** End Patch"])
def test_other_text_changes_nothing(text):
    assert read_patch(text) == ()
