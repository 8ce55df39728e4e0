"""The rules about a range of commits as a whole. `auditor.review` applies them."""

NO_TRANSCRIPT = "no-transcript"
LOST_TRANSCRIPT = "lost-transcript"

DOCS = {
    NO_TRANSCRIPT: """With `--commits`: no transcript accounts for a commit, or for the last change to a file of code.

A person may have written it, so this is a note. A project in which every change must come with its session raises it
under `[levels]`. A session that did not edit a file never vouches for it, and one whose edits hold other lines than
the commit gets this note too.

Remedy: run `auditor attach --push` on the machine that has the session.

Known limits: a file that a script or a generator wrote is not among a session's edits.""",
    LOST_TRANSCRIPT: """With `--commits`: a commit names a checkpoint that is not here, or whose logs are empty.

An agent worked on the commit, and what it did cannot be read.

Remedy: fetch the checkpoints again, or ask the author to push them. If the log is gone for good, waive the finding.

Known limits: checkpoints that are kept in another repository must first be fetched into this one.""",
}
