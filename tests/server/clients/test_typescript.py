"""MCP's TypeScript client, at its defaults, from the file that `--install` wrote."""

import json

import pytest
from support.cli import BANK, do, install, shop
from support.first_uses import allow_codes
from support.server import BANK_STEPS, PIN, TRANSFER, in_this_process, transfers
from support.typescript import typescript_client

pytestmark = pytest.mark.outside

#: It waits in the middle until the test sends a code.
SLOW = 'open_app("Shop")\nwait_for_otp()\ntap("Rewards")\ntap("Claim")\ncheckpoint("claimed", text="claimed")\n'


@pytest.mark.parametrize(("generation", "way"), [(1, ""), (2, ""), (1, "--http"), (2, "--http")])
def test_a_routine_outlasts_the_time_limit_and_a_payment_takes_one_more_call(
    generation, way, cli, sim, policy, user_folder, monkeypatch
):
    monkeypatch.setenv("PHONEWRIGHT_CALL_SECONDS", "1")
    policy("reveal_codes = true")
    install(cli, SLOW)
    with in_this_process() as server:
        do(cli, f"connect-info --install cursor --device sim {way}")
        file = user_folder / ".cursor" / "mcp.json"
        settings = json.loads(file.read_text())
        settings["mcpServers"]["phone"].get("env", {})["PHONEWRIGHT_CALL_SECONDS"] = "1"
        file.write_text(json.dumps(settings))
        with typescript_client(file, generation) as client:

            def result_of(answer):
                while call_id := answer.facts.get("error", {}).get("call_id"):
                    answer = client.call("phone_wait_for_approval", id=call_id)
                return answer

            assert "run_task" in [tool["name"] for tool in client.tools]
            running = client.call("run_task")
            assert running.text.startswith("unknown: run_task is still running")
            sim.sms("Acme", "Your code is 482913")
            assert (result_of(running).facts["status"], shop(sim)["claimed_days"]) == ("done", [1])

            policy("")
            allow_codes()
            server.home.vault.set("bank_pin", PIN, apps=[BANK])
            request = result_of(client.call("phone_batch", steps=json.dumps(BANK_STEPS))).facts["approval_id"]
            assert client.call("phone_wait_for_approval", id=request, timeout=600).facts["status"] == "pending"
            server.press(f"requests/{request}", answer="approve")
            paid = result_of(client.call("phone_wait_for_approval", id=request, proceed=True))
    assert (paid.facts["status"], transfers(sim)) == ("done", [TRANSFER])
