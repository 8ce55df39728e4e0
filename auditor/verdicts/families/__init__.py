"""The rules that give verdicts: one file for each family of claims, or for each way that a check can end."""
