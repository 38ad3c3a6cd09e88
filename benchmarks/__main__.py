"""Run the named benchmarks, or all of them, and print their tables as Markdown."""

import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    every = [path.stem for path in modules if "\ndef measure(" in path.read_text(encoding="utf-8")]
    for name in sys.argv[1:] or every:
        print(f"\n### {name}\n\n| Work | Plausibly | Beside | Target | Result |\n|{' --- |' * 5}", flush=True)
        for row in import_module(f"benchmarks.{name}").measure():
            verdict = {True: "met", False: "**missed**", None: ""}[row.met]
            result = ": ".join(filter(None, (row.result, verdict)))
            print(f"| {row.work} | {row.ours} | {row.peer} | {row.target} | {result} |", flush=True)


if __name__ == "__main__":
    main()
