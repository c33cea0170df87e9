"""Answer the latest text message from a sender.

To answer each text that asks where you are, as it arrives:

    phonewright schedule add answer-text --on text --from "{sender}" --match "where are you"
"""

PARAMS = {"sender": None, "reply": "I am driving, and will call you back."}

open_app("Messages", fresh=True)
tap(PARAMS["sender"])
checkpoint("the conversation is open", id="compose")
type_text(PARAMS["reply"], id="compose")
tap("Send", role="button")
