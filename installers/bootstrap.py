#!/usr/bin/env python3
"""Sets Keepsake up in a private environment in this checkout, and runs it.

    bootstrap.py                open the window
    bootstrap.py ARGUMENT...    pass the arguments to the keepsake command
    bootstrap.py launcher       add Keepsake to this user's applications
    bootstrap.py test [ARG...]  run every check; further arguments go to pytest
    bootstrap.py package        build this system's installers into dist/

It needs only the standard library. This file stays readable by old Pythons, to tell them so.
"""

import sys

_OLDEST_PYTHON = (3, 11)
_INTERRUPTED = 130


def main() -> int:
    if sys.version_info < _OLDEST_PYTHON:
        sys.exit("Keepsake needs Python 3.11 or newer. Install that, and run this again with it.")
    from checkout import commands
    from checkout.shell import SetupError, say

    if sys.argv[1:] in (["-h"], ["--help"]):
        say(__doc__.rpartition("\n\n")[0] + "\n")
    try:
        return commands.run(sys.argv[1:])
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say("Stopped. Run the same command to carry on.")
        return _INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
