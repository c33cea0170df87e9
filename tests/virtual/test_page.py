"""The examples in the manual run."""

from test_docs import follow

from phonewright.virtual import VirtualPhones


def test_the_page_can_be_followed(cli, sdk):
    # The shared simulator is attached too, so a bare `observe` would have two phones to choose from.
    follow("docs/emulators.md#virtual-phones", cli, instead={"observe": ""})
    assert [(each.name, each.state) for each in VirtualPhones().all()] == [("test", "stopped")]
