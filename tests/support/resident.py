"""What the simulated phone says of the resident server."""


def is_running(sim):
    return bool(sim.state()["resident"]["words"])


def calls(sim):
    return [words[1] for words in sim.commands() if words[0] == "jsonrpc"]


def ran(sim, program):
    return [words for words in sim.commands() if words[0] == program]
