"""A model that buys green tea. It knows only its conversation, so a task that starts afresh buys again."""

import json
import threading
from collections import Counter
from itertools import pairwise

from campaign.mishaps import IDLE_SECONDS
from support.cli import SHOP
from support.fake_model import Scripted, calls, finishes

_MOST_MOVES = 7


class Shopper(Scripted):
    def __init__(self):
        super().__init__(None)
        threading.Thread(target=self.serve_forever, args=(IDLE_SECONDS,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reset(self):
        self.will(*[self._answer] * 200)
        #: How often it asked for each input, and whether it has said that the task is done.
        self.asked, self.has_finished = Counter(), False

    def heard(self):
        return json.dumps(self.requests)

    def _answer(self):
        messages, screen = self.requests[-1]["messages"], self.told().rpartition("\nScreen")[2]
        moves = [(str(move["tool_calls"]), str(told)) for move, told in pairwise(messages) if "tool_calls" in move]
        if not moves:
            return self._open()
        if "Order placed" in screen:
            self.has_finished = True
            return finishes(evidence="Order placed")
        if len(moves) > _MOST_MOVES:
            return finishes("I am stuck.", success=False)
        if "Subscribe" in screen or "Rate us" in screen:
            return calls("phone_key", key="back")
        if any("Buy now" in move and "failed: " not in told for move, told in moves):
            return finishes("I cannot tell whether it was bought.", success=False)
        if name := next((name for name in ("Buy now", "Green tea") if name in screen), None):
            self.asked[name] += 1
            return calls("phone_tap", selector={"text": name})
        return self._open()

    def _open(self):
        self.asked["launch"] += 1
        return calls("phone_open_app", app=SHOP, fresh=True)
