"""From the output and status of a call to the outcome of each of its steps."""
