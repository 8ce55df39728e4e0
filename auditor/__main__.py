"""The `auditor` program."""

import sys


def main() -> int:
    """Runs the command that the arguments name, and returns its exit status."""
    arguments = sys.argv[1:]
    # An agent waits for its hook, so the hook must not pay for the imports of the command line.
    if arguments[:1] == ["hook"]:
        from auditor.live.hook import main as hook

        return hook.main(arguments[1:]) or 0

    from auditor.cli import entry

    return entry.main(arguments)


if __name__ == "__main__":
    sys.exit(main())
