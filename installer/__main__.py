"""python3 -m installer build|check windows|linux"""

import argparse
import subprocess
import sys
from importlib import import_module

from installer.host import Failure


def main() -> None:
    parser = argparse.ArgumentParser("python3 -m installer", description="Needs Debian 12 on x86-64, and micromamba.")
    parser.add_argument("action", choices=["build", "check"], help="build into dist/, or check what is there")
    parser.add_argument("system", choices=["windows", "linux"])
    arguments = parser.parse_args()
    try:
        import_module(f"installer.{arguments.system}.{arguments.action}").main()
    except (Failure, subprocess.SubprocessError) as error:
        sys.exit(f"FAILED: {error}")


main()
