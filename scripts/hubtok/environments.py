"""`python -m hubtok.environments VERSION [PACKAGE...]` prints the Python of an environment with that transformers."""

import sys

from hubtok.errors import HubtokError, UsageError
from hubtok.observing.running.environments import parse_versions, python_for


def main(arguments: list[str]) -> int:
    try:
        versions = parse_versions(arguments[:1])
        if len(versions) != 1:
            raise UsageError("usage: python -m hubtok.environments VERSION [PACKAGE...]")
        print(python_for(versions[0], arguments[1:], lambda text: print(text, file=sys.stderr)))
    except HubtokError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
