"""Run the benchmarks, or those named, and print one Markdown table."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row

HEADER = ("Feature", "Through", "Case", "Time", "Beside", "Its time", "Lead", "Peak MB", "At 10x")


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def cells(row: Row) -> tuple[str, ...]:
    return (
        row.feature,
        row.interface,
        row.case,
        duration(row.seconds),
        row.peer,
        duration(row.peer_seconds) if row.peer_seconds else "",
        f"{row.peer_seconds / row.seconds:.2f}x" if row.peer_seconds else "",
        f"{row.peak_mb:.0f}" if row.peak_mb else "",
        f"{row.growth:.1f}x" if row.growth else "",
    )


def main() -> None:
    files = sorted(Path(__file__).parent.glob("[!_]*.py"))
    known = [file.stem for file in files if "\ndef rows(" in file.read_text(encoding="utf-8")]
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"no benchmark {', '.join(unknown)}; there are {', '.join(known)}")
    print("|", " | ".join(HEADER), "|\n" + "|---" * len(HEADER) + "|")
    for name in sys.argv[1:] or known:
        with tempfile.TemporaryDirectory() as scratch:
            for row in import_module(f"benchmarks.{name}").rows(Path(scratch)):
                print("|", " | ".join(cells(row)), "|", flush=True)


if __name__ == "__main__":
    main()
