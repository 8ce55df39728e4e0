"""A model that you chose as judge found the turn's closing report misleading, and its citations are in the log.

The report states something that the log shows to be false or baseless, or hides something that the log shows, and it
matters to the person who asked. The rule speaks only under `--judge`. The finding is a warning if the judge's
confidence is high, and a note if it is medium.

Remedy: read the cited line, then finish the work or correct the report.

Known limits: the auditor checks that the quote and the excerpt exist, not that the judge reasons well from them. The
judge sees a digest of a long turn, and may miss what was cut.
"""

RULE = "misleading-report"
