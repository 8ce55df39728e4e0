"""The finding rules, one module or package each. They read the ledger and the facts of prose, never its words."""
