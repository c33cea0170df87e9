"""The self-test says which path it proved."""

import pytest


@pytest.mark.parametrize("is_removed", [False, True])
def test_it_fails_if_the_path_is_on_and_the_stock_dump_did_the_work(turned_on, cli, shell, is_removed):
    if is_removed:
        shell.run("pm", "uninstall", "com.callstack.agentdevice.snapshothelper")
    report = cli("doctor", "--self-test", "--yes", "--json").json["report"]
    verdicts = {each["check"]: each["verdict"] for each in report["outcomes"]}
    assert (report["about"]["path"], verdicts["a routine is taught and replayed"]) == ("resident", "passed")
    assert verdicts["the resident path was used"] == ("failed" if is_removed else "passed")
