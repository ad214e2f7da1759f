"""usage: python -m brisk script.py [arguments]
       python -m brisk -m module [arguments]

Runs a Python program with Brisk in the place of NVRTC.
"""

import os
import runpy
import sys

import brisk


def main() -> None:
    is_module = sys.argv[1:2] == ["-m"]
    arguments = sys.argv[1 + is_module :]
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__, end="", file=sys.stdout if arguments else sys.stderr)
        sys.exit(0 if arguments else 2)
    if not is_module and not os.path.exists(arguments[0]):
        sys.exit(f"brisk: there is no file {arguments[0]!r}")
    brisk.enable()
    sys.argv = arguments
    if is_module:
        runpy.run_module(arguments[0], run_name="__main__", alter_sys=True)
    else:
        sys.path[0] = os.path.dirname(os.path.realpath(arguments[0]))
        runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    main()
