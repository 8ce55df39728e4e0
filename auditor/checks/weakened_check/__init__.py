"""The rule `weakened-check`: `failures` keeps what failed, `weakenings` finds what was done, `check` reports it."""
