"""Gives tests a `phone` fixture. pytest loads this in every project, so it imports the rest only for that fixture."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    import pluggy

    from phonewright.phone import Phone
    from phonewright.testing.phone import PhoneInTest

#: Set only by our own fixture, so that a project's fixture of the same name is left alone.
_IN_USE: pytest.StashKey[PhoneInTest] = pytest.StashKey()


@pytest.fixture
def phone(request: pytest.FixtureRequest, tmp_path: Path) -> Iterator[Phone]:
    """The only phone attached, or the one in ANDROID_SERIAL, as `phonewright.connect()` gives it."""
    from phonewright.testing.phone import open_for_test

    with open_for_test(tmp_path) as opened:
        request.node.stash[_IN_USE] = opened
        yield opened
        del request.node.stash[_IN_USE]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pluggy.Result[pytest.TestReport], None]:
    report = (yield).get_result()
    if report.failed and (opened := item.stash.get(_IN_USE, None)):
        opened.attach_screen(report, item.config)
