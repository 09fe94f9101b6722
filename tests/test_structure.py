"""The shape of the code. Import cycles and layers are held by `lint-imports`."""

import ast
from collections import Counter, defaultdict
from pathlib import Path

import vaultagent

PACKAGE, TESTS = Path(vaultagent.__file__).parent, Path(__file__).parent


def test_no_folder_has_more_than_20_modules():
    files = [*PACKAGE.rglob("*.py"), *TESTS.rglob("*.py")]
    counts = Counter(file.parent for file in files if file.name != "__init__.py")
    assert {str(folder): count for folder, count in counts.items() if count > 20} == {}


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for file in PACKAGE.rglob("*.py"):
        for node in ast.parse(file.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(file.relative_to(PACKAGE).as_posix())
    assert "Agent" in homes
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
