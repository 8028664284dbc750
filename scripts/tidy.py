"""Runs clang-tidy once on each file that the builds compile.

Usage: tidy.py JOBS BUILD_FOLDER...
"""

import json
import pathlib
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

Command = dict[str, str]


def first_commands(folders: list[pathlib.Path]) -> dict[str, Command]:
    """Leaves out generated files, and CUDA, which clang-tidy cannot parse against a newer toolkit."""
    commands: dict[str, Command] = {}
    for folder in folders:
        for command in json.loads((folder / "compile_commands.json").read_text()):
            file = pathlib.Path(command["file"])
            if file.suffix != ".cu" and not file.is_relative_to(folder):
                commands.setdefault(str(file), command)
    return commands


def is_clean(file: str, database: str) -> bool:
    done = subprocess.run(["clang-tidy", "--quiet", "-p", database, file], capture_output=True, text=True)
    # clang-tidy only mentions a configuration that it cannot read, and goes on without it.
    clean = done.returncode == 0 and "Error parsing" not in done.stderr
    if not clean:
        print(done.stdout + done.stderr, flush=True)
    return clean


def main() -> int:
    commands = first_commands([pathlib.Path(folder) for folder in sys.argv[2:]])
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(int(sys.argv[1])) as pool:
        pathlib.Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        verdicts = list(pool.map(lambda file: is_clean(file, database), commands))
    print(f"{sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
