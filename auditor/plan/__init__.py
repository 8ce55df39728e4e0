"""PlansM plans: verifying one on disk, and following one through a log. Only `probes` and `processes` run anything."""
