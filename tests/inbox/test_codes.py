"""The messages here are model-written. The public samples are read in place and never copied."""

import json
import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonewright.config import load_settings
from phonewright.gate import Home
from phonewright.inbox.codes import find_code, is_surely_about_a_code, mentions_code
from phonewright.policy.secrets.masking import CODE_MARK, bare
from phonewright.routines.schedules.masking import EventMask

CODES = [
    ("Your Harbour Bank code is 481516. It expires in 5 minutes.", "481516"),
    ("G-730418 is the verification code for your mailbox.", "730418"),
    ("Larkchat code: 604-219. Keep it to yourself.", "604219"),
    ("Tidepay: use 5821 to sign in.", "5821"),
    ("Enter 093 771 on the page to verify your number.", "093771"),
    ("Security code 20 48 73", "204873"),
    ("Your one-time password\n\n7 3 0 9 1 4\n\nIt lasts 10 minutes.", "730914"),
    ("Your confirmation code is K7Q2ZP", "K7Q2ZP"),
    ("Sign-in code: a9f3k2", "a9f3k2"),
    ("Your login code is QXT-4RB.", "QXT-4RB"),
    ("Your verification code is: HWKPT", "HWKPT"),
    ("Your PIN is 2019", "2019"),
    ("OTP for the payment of Rs 4500 on card ending 7731 is 902214. Call 18002660 if this was not you.", "902214"),
    ("339104 is the OTP for a txn of INR 12500.00 at TEASHOP on card XX4410, valid till 14:32:10.", "339104"),
    ("To approve $1250 to account 99120034, enter code 774120.", "774120"),
    ("Order 55120934: give the driver the code 8812 at the door.", "8812"),
    ("Never share this code. We will never ring to ask for it. 640177", "640177"),
    ("The verification code for your account is 318842", "318842"),
    ("<#> Fernride: your code is 7745\nk3Jd+9aQw2Z", "7745"),
    ("Welcome back.\n\n@shop.example #48213", "48213"),
    ("Code 558201 expires on 2031-04-09 at 18:30. Help: +1 555 010 0199", "558201"),
    ("Your passcode is 11843920. Reply STOP to 72001 to opt out.", "11843920"),
    ("Get 10% off with promo code TEA2030. Your verification code is 665012.", "665012"),
    ("Your code is 4471 (ref 883920)", "4471"),
    ("Confirm your address\nHello,\nHere is your code:\n902817\n© 2031 Tidepay, 4100 Quay Road, CA 94016", "902817"),
    ("Your temporary password is 83920174", "83920174"),
    ("Verification code: *471902*", "471902"),
    ("【海港银行】您尾号8821的账户正在转账5000元，验证码370945，5分钟内有效。", "370945"),
    ("【茶铺】829104（登录验证码），请勿泄露。客服电话95500", "829104"),
    ("您的驗證碼為：６１２０９４，請於10分鐘內輸入。", "612094"),
    ("动态密码 7302，订单号 20310409。", "7302"),
    ("認証コード：408213 有効期限は30分です。", "408213"),
    ("ワンタイムパスワードは「77120934」です。", "77120934"),
    ("[항구은행] 인증번호 [520871]를 입력해 주세요.", "520871"),
    ("Tu código de verificación es 904 112. No lo compartas.", "904112"),
    ("Compra de 2500 EUR con tarjeta terminada en 4410. Clave: 661209", "661209"),
    ("718230 ist dein Bestätigungscode.", "718230"),
    ("Die TAN für Ihre Überweisung über 1.250,00 EUR vom 09.04.2031 lautet: 530981", "530981"),
    ("Votre code de sécurité est le 209184. STOP au 36100", "209184"),
    ("Seu codigo de acesso e 771023. Nao compartilhe.", "771023"),
    ("Il tuo codice è 38120", "38120"),
    ("Никому не сообщайте код 4409. Списание 3500 руб, карта *7712", "4409"),
    ("Пароль для входа: 58812", "58812"),
    ("کد تأیید شما: ۴۸۲۹۱۳\nلغو۱۱", "482913"),
    ("خرید\nمبلغ: 250000\nرمز پویا: 7710934", "7710934"),
    ("رمز التحقق الخاص بك هو ٧٣٠٢١٩", "730219"),
    ("DOĞRULAMA KODUNUZ: 640918. Kimseyle paylaşmayın. B002", "640918"),
    ("4410 ile biten kartınızla 1500 TL işlem için şifreniz 209871", "209871"),
    ("Twój kod weryfikacyjny to 550192", "550192"),
    ("Mã xác thực của bạn là 120934", "120934"),
    ("Je verificatiecode is 881204.", "881204"),
    ("קוד האימות שלך הוא 309127", "309127"),
    ("รหัส OTP คือ 771902 (Ref: KQ4T)", "771902"),
    ("आपका ओटीपी ४५६१२० है", "456120"),
    ("Tidepay: 204817. Do not share this code with anyone.", "204817"),
    ("Tidepay will never call you for this code. Code: 30918274", "30918274"),
    ("Your Fernride account verification is 6612", "6612"),
    ("Use 771 204 to log into Larkchat.", "771204"),
    ("Please enter 4098 within the next 15 minutes to continue.", "4098"),
    ("Here's the code you asked for - 918273", "918273"),
    ("Dear customer, 550918 is the secret OTP for your loan of Rs.50000. Ref no 8812093.", "550918"),
    ("Your OTP for order 88120934 is 4471", "4471"),
    ("OTP for login to user ID 8812093 is 447102. Valid for 180 secs", "447102"),
    ("Your OTP for a/c 77120 is:339018", "339018"),
    ("One Time Password(OTP) for your transaction:661203", "661203"),
    ("OTP-771204 for Tidepay login", "771204"),
    ("Your code is123456", "123456"),
    ("Verification code for order #40918: 7712", "7712"),
    ("Your code: 1234-5678", "12345678"),
    ("Your code is 48 1516", "481516"),
    ("Code 481516 10 minutes left", "481516"),
    ("Your access code is 771-2049", "7712049"),
    ("Your guard code is 7XK2M", "7XK2M"),
    ("R4T9KQ is your Larkchat code", "R4T9KQ"),
    ("Your 6-digit code for Shop24 is 009182", "009182"),
    ("YOUR VERIFICATION CODE IS 7710. NEVER SHARE IT", "7710"),
    ("Your code is 5521. Get 20% off your first ride!", "5521"),
    ("Your password reset code is 771204. Not you? Call 5550100.", "771204"),
    (
        "Sign in to Tidepay\nSomeone signed in from Linux x86 on 9 April 2031.\nEnter this code:\nJ4K-9PQ\nThanks",
        "J4K-9PQ",
    ),
    (
        "Your verification code\nThanks for joining. To finish setting up your account, type the number below in the "
        "window where you began.\nIt works once.\n661204\nTidepay Ltd, PO Box 4410",
        "661204",
    ),
    ("Your login key: 771204", "771204"),
    ("Your new verification code is 220918; the previous code 771204 no longer works.", "220918"),
    ("Tidepay security code: 1998", "1998"),
    ("您正在登录，验证码是771204。如非本人操作请拨打4001234567", "771204"),
    ("771204是您的茶铺验证码", "771204"),
    ("验证码：8k2f9a，请勿泄露", "8k2f9a"),
    ("手机号13800138000的验证码为5521", "5521"),
    ("お客様の確認コードは 771204 です。", "771204"),
    ("771204 があなたのコードです", "771204"),
    ("본인확인 인증번호(771204)입력시 정상처리 됩니다.", "771204"),
    ("Usa 771204 como código de seguridad de tu cuenta", "771204"),
    ("O código para a compra de R$ 1500 no cartão final 4410 é 771204", "771204"),
    ("Pour valider votre achat de 1 250,00 €, saisissez le code 77120934", "77120934"),
    ("Ihr Code für die Anmeldung: 771 204", "771204"),
    ("Ihre mobileTAN lautet 771204", "771204"),
    ("7712 — ваш код для входа", "7712"),
    ("Vash kod: 7712. Nikomu ne govorite", "7712"),
    ("Код для оплаты заказа 558120: 7712", "7712"),
    ("771204 tek kullanımlık şifreniz ile giriş yapabilirsiniz.", "771204"),
    ("كلمة المرور لمرة واحدة: 7712 لعملية شراء بمبلغ 2500 ريال", "7712"),
    ("کد فعال‌سازی شما 77120 می‌باشد", "77120"),
    ("Kode OTP Anda 771204. JANGAN berikan kepada siapa pun", "771204"),
    ("Din kod är 7712", "7712"),
    ("Az Ön ellenőrző kódja: 771204", "771204"),
    ("Quaybank: NEVER share this code, not even with us. Use 40918273 to set up a new payee ending 2210.", "40918273"),
    ("Your Mossmail code is 330 912\nDon't share it\n4sGLq1p5sV6", "330912"),
    ("[Pinefold] 8204 is your verification code, valid for 5 minutes.", "8204"),
    ("Hi! 771820 is the code to reset your password. Questions? 0161 555 0100", "771820"),
    ("Your one time PIN to complete the purchase of GBP 1200 at KETTLES is 559012", "559012"),
    ("Use verification code 209481 for Pinefold authentication.", "209481"),
    ("Pinefold authorization number: 661029", "661029"),
    ("Your activation code for device SM-A546 is 90412", "90412"),
    ("Login attempt from 192.0.2.17. Code: 550193", "550193"),
    ("Your 2FA token is 018273.", "018273"),
    ("Your code for Store 1204 is 771029", "771029"),
    ("Kindly use 4410 as OTP to verify mobile 5550100199", "4410"),
    (
        "Verification Code\nHello,\nUse this to verify your address.\n\n881 204\n\nThis code expires in 600 seconds.",
        "881204",
    ),
    ("Your delivery PIN is 0042", "0042"),
    ("【松林】验证码 8812（10分钟内有效），您正在绑定手机 138****8000。", "8812"),
    ("尊敬的用户，您本次操作的校验码是：330918，工作人员不会索取。", "330918"),
    ("【松林】您的登录密码为 771920，请尽快修改", "771920"),
    ("パスコード 330918 を入力してください", "330918"),
    ("[Web발신]\n[소나무] 인증번호는 3309 입니다.", "3309"),
    ("Pinefold: 330918 es tu código. No lo compartas con nadie.", "330918"),
    ("Para autorizar la transferencia de 1200 euros introduce la clave 3309", "3309"),
    ("Use o código 330918 para entrar no app", "330918"),
    ("Code à saisir : 330918 (valable 5 min)", "330918"),
    ("Bitte geben Sie 330918 ein, um Ihre Nummer zu bestätigen.", "330918"),
    ("Dein Pinefold-Code lautet 3309.", "3309"),
    ("Ваш одноразовый пароль 330918. Оплата 1200 RUB", "330918"),
    ("Код: 33-09-18", "330918"),
    ("Giriş için doğrulama kodu 330918 dir. Mersis: 0123456789012345", "330918"),
    ("330918 هو رمز التأكيد الخاص بك", "330918"),
    ("کد ورود به برنامه: ۳۳۰۹۱", "33091"),
]

NO_CODES = [
    "",
    "481516",
    "Your parcel 20481166 arrives on Friday.",
    "Order 774120 is confirmed. Total $1299.",
    "Use code SAVE2030 for 20% off this weekend.",
    "Use code 4410 at checkout for free delivery.",
    "Your promo code is 771204",
    "We deliver to zip code 94016.",
    "The app stopped with error code 50012.",
    "Your booking code is X7K2PQ.",
    "Tracking code: 1Z999AA10123456784",
    "Your card ending 4410 was charged 2500 USD. Never share your OTP.",
    "We never ask for your verification code. Report fraud on 0800 555 0199.",
    "Did not get your code? Call 555-0100.",
    "Did not ask for an OTP? Text BLOCK to 56767.",
    "Your password was changed on 09/04/2031 at 18:30.",
    "Your PIN was changed in March 2031.",
    "Verify your address at https://shop.example/v/771204?code=881230",
    "Open shop.example/code/771204 to get your code",
    "The PIN for card ****4410 is in the post.",
    "Your security code was sent to user771204@mail.example",
    "Your verification code has EXPIRED.",
    "Payment of 4500.00 verified.",
    "Scan the QR code at gate 1204.",
    "I pushed the code last night. The build took 4500 seconds.",
    "Flight HB2041 boards at 1430 from gate 12.",
    "您尾号8821的账户支出5000元。请勿向他人透露验证码。",
    "您的订单20310409已发货，优惠码 8812 可用。",
    "Tu código postal es 28013.",
    "Ihr Gutscheincode lautet 771204.",
    "Profitez du code promo 2031ETE.",
    "Ваш промокод 558120 на скидку.",
    "کد تخفیف شما: 771204",
    "İndirim kodunuz 558120",
    "クーポンコード：771204",
    "Your confirmation number is 77120934.",
    "Your flight is confirmed. Confirmation code: KX7Q2P. Seat 14A, booking total $420.",
    "Your account 77120934 has been verified.",
    "Your identity was verified. Case 771204 is closed.",
    "Reply YES to confirm your appointment at 1430 on 9 April.",
    "To confirm your delivery call 5550100",
    "Never share your OTP. Your balance is 15200.",
    "Rs 2500 debited from a/c 4410. UPI Ref 771204918. Never share your PIN or OTP.",
    "Your order number is 771204. Use code WELCOME10 next time.",
    "Use code SPRING25 to save $5 on your next order",
    "Enter code TEA10 for a free drink",
    "Two-step verification was turned on for your account on Pixel8.",
    "Your verification code request failed. Error 4031.",
    "Your password expires in 2031. Contact the helpdesk on 4410.",
    "The area code for the new office is 0161",
    "Your tracking number is 77120934. No code is needed.",
    "Meeting at 1400, dress code casual",
    "Code review at 1530 in room 2204",
    "The code freeze starts after release 2031.4",
    "We sent a code to your phone ending in 4410.",
    "Enter the 6-digit code we sent to 555-010-0199",
    "A verification code was sent to 5550100199",
    "Verification code sent to +44 7700 900123",
    "Enter the code sent to ••••4410",
    "Resend code in 00:59",
    "验证码已发送至 138****8000",
    "您的快递单号 77120934 已签收，如有疑问请致电 95500",
    "Su pedido 771204 ha sido enviado. Código de seguimiento: 88120934",
    "Ihre Bestellung 771204 wurde versandt. Sendungscode 88120934",
    "Votre code client est 771204",
    "Покупка 2500 р. Баланс 15200. Никому не сообщайте код.",
    "Your Wi-Fi password is harbour2031",
    "Your code is ready",
    "THE CODE IS VALID FOR TEN MINUTES",
    "Security code FAQ updated for 2030-2031",
    "Pin the location: 4100 Quay Road",
    "Quaybank will never ask for your PIN or passcode. If in doubt ring 159 or 03455550100.",
    "You spent 1200 at Kettles. Do not share your OTP with anyone.",
    "Flash sale! Take 30% off with code 303030. Ends 23:59.",
    "Your table for 4 is booked for 1930. Ref 771029.",
    "Your gift card code is 7710-2938-1120",
    "Your referral code is K7Q2ZP, share it with friends",
    "New sign-in to your account from Chrome 131 on Windows. If this was you, no code is needed.",
    "Invoice 330918 for 1200 EUR is due on 2031-04-09.",
    "Your password was reset. If this was not you, call 5550100 now.",
    "Please verify your address: 4100 Quay Road, 94016",
    "Two-factor authentication is now on. Ticket #330918",
    "Your package 9400110200881234567890 is out for delivery. Signature code not required.",
    "Your ride arrives at 1745, plate KX71ABC",
    "Exit code 1603 during install",
    "您的话费余额为1200元，回复1001查询，退订回T",
    "Usa el código VERANO25 y ahorra en tu compra",
    "Mit dem Code SOMMER25 sparen Sie 10 Euro",
    "Ваш заказ 330918 готов. Код товара 771029",
    "Siparişiniz 330918 kargoya verildi. Takip kodu: 77102938",
    "کد پیگیری شما 330918",
]


@pytest.mark.parametrize(("text", "code"), CODES)
def test_finds_the_code(text, code):
    assert find_code(text) == code


@pytest.mark.parametrize("text", NO_CODES)
def test_takes_nothing_else_for_a_code(text):
    assert find_code(text) is None


def test_public_samples(data):
    files = sorted((data / "outputs" / "otp").glob("*.jsonl"))
    samples = [json.loads(row) for file in files for row in file.read_text(encoding="utf-8").split("\n") if row]
    right = sum(find_code(sample["text"]) == sample["code"] for sample in samples)
    assert len(samples) > 150
    assert right / len(samples) >= 0.97


@pytest.mark.parametrize(
    ("text", "surely", "mentions"),
    [
        ("Verification code", True, True),
        ("Your one-time password is below", True, True),
        ("Enter OTP", True, True),
        ("otp_input", True, True),
        ("com.example.bank:id/etSmsCode", True, True),
        ("请输入验证码", True, True),
        ("Код подтверждения", True, True),
        ("Código de verificación", True, True),
        ("인증번호", True, True),
        ("Code", False, True),
        ("Enter the 6-digit code", False, True),
        ("code1", False, True),
        ("Promo code", False, False),
        ("promoCode", False, False),
        ("zip_code", False, False),
        ("ZIP/Postal code", False, False),
        ("Postcode", False, False),
        ("Country code", False, False),
        ("Código postal", False, False),
        ("Password", False, False),
        ("Hotpot for two", False, False),
        ("Barcode", False, False),
        ("Unicode", False, False),
        ("Shipping address", False, False),
        ("", False, False),
    ],
)
def test_wording(text, surely, mentions):
    assert (is_surely_about_a_code(text), mentions_code(text)) == (surely, mentions)


@pytest.mark.parametrize(
    "piece",
    [
        "1",
        "1 ",
        "1-",
        "a",
        "a.",
        "a@",
        "*",
        " ",
        "\n",
        "x",
        "+1",
        "code ",
        "code 1234 ",
        "验证码1234",
        "ﷺ",
        "\u0f73",
        "1,",
    ],
)
def test_long_repetitive_text_is_quick(piece):
    text = "code " + piece * 500_000
    started = time.process_time()
    find_code(text), is_surely_about_a_code(text), mentions_code(text)
    assert time.process_time() - started < 2


@given(st.text(), st.text())
def test_any_text_gives_something_that_can_be_typed(before, after):
    code = find_code(f"{before} code 481516 {after}")
    assert code is None or (code.isascii() and code.replace("-", "").isalnum())


def test_no_code_is_left_in_what_a_trigger_reads():
    with Home(load_settings()) as home:
        mask = EventMask(home)
        left = [text for text, code in CODES if bare(code) in bare(unicodedata.normalize("NFKC", mask.text(text)))]
        assert (left, [text for text, _ in CODES if CODE_MARK not in mask.text(text)]) == ([], [])
