"""Which files changed, whether a check could notice, and which changes were taken back."""
