"""Entry point of the Python commands. `trilife COMMAND` calls `main(arguments)` in COMMAND/command.py."""

import importlib
import sys

from trilife.errors import InputError


def run_command(command: str, arguments: list[str]) -> int:
    try:
        exit_status: int = importlib.import_module(f"trilife.{command}.command").main(arguments)
        return exit_status
    except (InputError, OSError) as error:
        print(f"trilife: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("trilife: interrupted", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(run_command(sys.argv[1], sys.argv[2:]))
