"""Checks that each module imports only from those in lower layers."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Lowest first. The names in a tuple are one layer, and do not import each other.
LAYERS = {
    "host": [
        ("sync", "geometry", "Shape", "Rect", "Origin"),
        ("error", "Error", "Result"),
        ("pixel_type",),
        ("layout",),
        ("driver",),
        ("runtime",),
        ("array",),
        ("job",),
        ("cpu", "gpu"),
        ("ops",),
        ("dispatch",),
        ("pieces",),
        ("api",),
    ],
    "gpu-kernels/src": [("launch",), ("backend",), ("formula", "with_number"), ("abi",), ("device",), ("entry",)],
}


def imported_names(source: str) -> Iterator[str]:
    """The first name of each path that starts at the crate's root, comments aside."""
    code = re.sub(r"//.*", "", source)
    for single, group in re.findall(r"\bcrate::(?:(\w+)|\{([^;]*)\};)", code):
        yield from [single] if single else re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^}]*\}", "", group))


def faults(root: Path, layers: list[tuple[str, ...]]) -> Iterator[str]:
    height = {name: index for index, names in enumerate(layers) for name in names}
    top = len(layers) - 1
    for path in sorted(root.rglob("*.rs")):
        module = path.relative_to(root).parts[0].removesuffix(".rs")
        if module == "lib" or height[module] == top:
            continue
        for name in imported_names(path.read_text()):
            # Whatever else the root exports comes from the top layer.
            is_own = name == module or (not (root / name).exists() and height.get(name) == height[module])
            if not is_own and height.get(name, top) >= height[module]:
                yield f"{path} imports {name}, which is not in a lower layer"


if __name__ == "__main__":
    found = [fault for root, layers in LAYERS.items() for fault in faults(Path(root), layers)]
    sys.exit("\n".join(found) or None)
