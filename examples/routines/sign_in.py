"""Sign in to the bank. Save it as sign-in, which the other examples call."""

PARAMS = {"customer": "40211873"}

open_app("com.example.bank", fresh=True)
type_text(PARAMS["customer"], label="Customer number")
type_secret("bank_pin", label="PIN")
tap("Log in")
wait_for_otp(enter=True, label="Code")
checkpoint("signed in", text="Your accounts")
