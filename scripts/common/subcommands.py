"""Dispatches the command line of a development script to one module of a package."""

import argparse
import importlib
import sys


def run_subcommand(package: str, descriptions: dict[str, str]) -> int:
    """Calls `main` of the module in `package` that the first argument names, and returns its exit status.

    `descriptions` maps each subcommand to its help text. Only the selected module is imported.
    """
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    subparsers = parser.add_subparsers(dest="name", metavar="NAME", required=True)
    for name, description in descriptions.items():
        subparsers.add_parser(name, help=description)
    name = parser.parse_args(sys.argv[1:2]).name
    sys.argv[:2] = [f"{parser.prog} {name}"]
    return importlib.import_module(f"{package}.{name.replace('-', '_')}").main()
