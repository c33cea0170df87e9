"""A slow test that is moved or renamed would join the quick ones unnoticed."""

from support import ROOT


def exists(entry):
    file, _, name = entry.partition("::")
    path = ROOT / "tests" / file
    return path.is_file() and (not name or f"def {name}(" in path.read_text(encoding="utf-8"))


def test_the_list_names_only_tests_that_exist():
    lines = (ROOT / "tests" / "slow.txt").read_text(encoding="utf-8").splitlines()
    assert [line for line in lines if line and not line.startswith("#") and not exists(line)] == []
