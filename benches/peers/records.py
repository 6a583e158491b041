"""The result file that report.py reads."""

import json
from pathlib import Path


def write_records(path: Path, implementation: str, microseconds: dict[str, float]) -> None:
    records = [
        {"case": case, "input": "photo", "implementation": implementation, "us": round(us, 2)}
        for case, us in microseconds.items()
    ]
    path.write_text(json.dumps(records, indent=1) + "\n")
