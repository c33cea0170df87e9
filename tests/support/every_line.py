"""`pytest --every-line` runs the Android tests in Android's own shell, and fails unless they reach each place that
builds or sends a line. The places are read from the source, so a new one needs no entry here.
"""

import ast
import re
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import phonewright
from phonewright.devices.android.adb import shell
from phonewright.devices.android.adb.client import AdbServer

SOURCE = Path(phonewright.__file__).parent
TESTS = Path(__file__).parents[1]
#: Of the source, and of the tests whose conftest.py gives them the real shell.
FOLDERS = ("devices/android", "care", "emu")
SENDS = re.compile(r"line|run_each|.*(shell|server)\w*(\(.*\))?\.(run|script|exec_out|lines|raw|shell)", re.I)


def places(source):
    """The first and last line of each such call. What a module builds as it loads is sent from one of these."""
    module = ast.parse(source)
    constants = [each for each in module.body if isinstance(each, ast.Assign)]
    at_load = {ast.unparse(each.func) for value in constants for each in ast.walk(value) if isinstance(each, ast.Call)}
    functions = [each for each in ast.walk(module) if isinstance(each, ast.FunctionDef) and each.name not in at_load]
    calls = {each for function in functions for each in ast.walk(function) if isinstance(each, ast.Call)}
    return sorted((each.lineno, each.end_lineno) for each in calls if SENDS.fullmatch(ast.unparse(each.func)))


def missed(reached):
    for file in sorted(file for folder in FOLDERS for file in (SOURCE / folder).rglob("*.py")):
        for first, last in places(file.read_bytes()):
            if not any((str(file), number) in reached for number in range(first, last + 1)):
                yield f"{file.relative_to(SOURCE)}:{first}"


class EveryLine:
    def __init__(self):
        self._reached = set()
        self._missed = []

    def _noting(self, function):
        def noted(*arguments, **options):
            frame = sys._getframe()
            while frame := frame.f_back:
                self._reached.add((frame.f_code.co_filename, frame.f_lineno))
            return function(*arguments, **options)

        return noted

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        with pytest.MonkeyPatch.context() as patch:
            if "sim" in item.fixturenames and any(item.path.is_relative_to(TESTS / each) for each in FOLDERS):
                patch.setattr(AdbServer, "service", self._noting(AdbServer.service))
                patch.setattr(shell.TimedShell, "lines", self._noting(shell.TimedShell.lines))
                patch.setattr(shell, "shlex", SimpleNamespace(join=self._noting(shlex.join)))
            return (yield)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node):
        self._reached.update(map(tuple, getattr(node, "workeroutput", {}).get("reached", ())))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session):
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["reached"] = [each for each in self._reached if str(SOURCE) in each[0]]
        else:
            self._missed = list(missed(self._reached))
            if self._missed:
                session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        for place in self._missed:
            terminalreporter.line(f"No test in tests/devices/android, care or emu reaches the shell line at {place}")
