"""What a tool call is for, from its name and arguments."""
