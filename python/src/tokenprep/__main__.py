"""The `tokenprep` command."""

import os
import subprocess
import sys

from ._child import node_command


def main() -> None:
    command = [*node_command("main.js"), *sys.argv[1:]]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
