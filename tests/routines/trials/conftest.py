from pathlib import Path

import pytest


@pytest.fixture
def tried(cli, sim, tmp_path, monkeypatch):
    """Writes each keyword's code to a file of that name, and tries them in order."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def run(*options, **files):
        for name, code in files.items():
            Path(f"{name}.py").write_text(code, encoding="utf-8")
        return cli("routine", "try", *(f"{name}.py" for name in files), *options, "--json")

    return run
