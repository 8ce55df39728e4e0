"""What the tool calls of a session show: `recorder` reads each call and result into the runs and edits of `ledger`."""
