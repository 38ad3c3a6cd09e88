"""Set Plausibly up in .venv beside this file, then run it or its tests. Needs only Python 3.11 or later.

python start.py run src/plausibly/examples/ore.rules --explain
python start.py test
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"test": "[test]", "serve": "[web]", "map": "[geo]", "score": "[geo,dask]"}


def install(extras: str) -> None:
    """Install the project, unless this version of its requirements is there already."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extras}".encode()).hexdigest()
    stamp = VENV / f"installed-{digest[:16]}"
    if stamp.exists():
        return
    print(f"Installing plausibly{extras} in {VENV}", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    command = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.run(command, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The install failed: see pip's message above.")
    stamp.touch()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Plausibly needs Python 3.11 or later.")
    arguments = sys.argv[1:] or ["--help"]
    install(EXTRAS.get(arguments[0], ""))
    if arguments[0] == "test":
        return subprocess.run([PYTHON, "-m", "pytest", "-q", "-n", "auto", *arguments[1:]], cwd=ROOT).returncode
    try:
        return subprocess.run([PYTHON, "-m", "plausibly", *arguments]).returncode
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
