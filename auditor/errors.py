"""The error for bad input. It stands alone, so that a hook with nothing to audit need not load the model."""


class InputError(Exception):
    """A file that cannot be used: a log, a config, a baseline or a plan."""

    def __init__(self, path: str, message: str) -> None:
        super().__init__(path, message)
        self.path = path
        self.message = message

    def __str__(self) -> str:
        return f"{self.path}: {self.message}"
