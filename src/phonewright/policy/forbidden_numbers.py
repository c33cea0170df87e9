"""Payment card numbers and government ID numbers, which are never typed, whoever approves."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, groupby

from phonewright.errors import ForbiddenNumber
from phonewright.screen import plain

CARD = "a payment card number"
GOVERNMENT_ID = "a government ID number"
_GAP = "||||"

_ISSUERS = [
    (re.compile(prefix), lengths)
    for prefix, lengths in [
        ("4", (13, 16, 19)),  # Visa
        (r"5[1-5]|2(22[1-9]|2[3-9]|[3-6]|7[01]|720)", (16,)),  # Mastercard
        ("3[47]", (15,)),  # American Express
        ("30[0-5]|3095|3[689]", (14, 16)),  # Diners Club
        ("35(2[89]|[3-8])", range(16, 20)),  # JCB
        ("6011|64[4-9]|65|62|81[0-7]", range(16, 20)),  # Discover, UnionPay
        ("5018|5020|5038|5893|6304|6759|676[1-3]", range(16, 20)),  # Maestro
        ("220[0-4]|60|508|9792", (16,)),  # Mir, RuPay, Troy
    ]
]
_DIGIT_GROUPS = re.compile(r"\d+(?:[\s._/-]{1,3}\d+)*")
# A card field drops whatever stands between the groups.
_CARD_SHAPE = re.compile(r"(?<!\d)\d{4}(\D{1,3})(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})(?!\d)")
_MOST_GROUPS = 19
#: American Express and Diners Club; the rest go in fours.
_OTHER_CUTS = ([4, 6, 5], [4, 6, 4])
_DATE = re.compile(r"(?<![\d./-])(?:(?:19|20)\d\d([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2(?:19|20)\d\d)(?![./-]?\d)")
#: Numbers that say by their shape that they are something else, though a stretch of them may pass by chance.
_OTHER_NUMBERS = re.compile(
    r"""(?<![\w+])(?<!\d[ -])(?:
        \d{3}-\d{7}-\d{7}                           # a shop's order
        | \+[1-9](?:[ ()-]{0,2}\d){6,13}            # a phone, with its country
        | 9[1-5]\d\d(?:[ ]\d{4}){4}[ ]\d\d          # USPS
        | 1z[0-9a-z]{16}                            # UPS
    )(?![ ._/-]{0,3}\d)""",
    re.VERBOSE,
)
_IBAN = re.compile(r"\b[a-z]{2}\d\d(?: ?[a-z0-9]{4}){2,7}(?: ?[a-z0-9]{1,3})?\b")
_ID_FIELD = re.compile(
    r"\b(ssn|social (security|insurance)|national (id|identity|insurance)|passport|driv(er'?s?|ing) licen[sc]e"
    r"|(tax|taxpayer|government|citizen|resident) id|id card|(^|your )id number|itin|aadhaar|cpf|dni|^nie|curp"
    r"|pasaporte|passeport|passaporte|reisepass|personalausweis|steuer-?id|sécurité sociale|codice fiscale"
    r"|паспорт\w*|снилс|инн)\b"
    r"|身份[证證]|[护護]照|证件号|マイナンバー|個人番号|旅券|パスポート|주민등록|여권"
)


def _luhn(digits: str) -> bool:
    doubled = [sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2]]
    return (sum(doubled) + sum(map(int, digits[::-2]))) % 10 == 0


def _is_card(digits: str) -> bool:
    return any(len(digits) in lengths and prefix.match(digits) for prefix, lengths in _ISSUERS) and _luhn(digits)


def _chinese_check(number: str) -> bool:
    return sum((10 if char == "x" else int(char)) * 2 ** (17 - at) for at, char in enumerate(number)) % 11 == 1


def _brazilian_check(number: str) -> bool:
    return all(
        sum(int(digit) * (end + 1 - at) for at, digit in enumerate(number[:end])) * 10 % 11 % 10 == int(number[end])
        for end in (9, 10)
    )


def _spanish_check(number: str) -> bool:
    return "trwagmyfpdxbnjzsqvhlcke"[int(number[:-1].translate(str.maketrans("xyz", "012"))) % 23] == number[-1]


def _french_check(number: str) -> bool:
    return 97 - int(number[:13]) % 97 == int(number[13:])


def _without_iban(found: re.Match[str]) -> str:
    """The pattern may have run on into the next word, so the longest start that passes the check is taken."""
    groups = found[0].split(" ")
    for count in range(len(groups), 0, -1):
        iban = "".join(groups[:count])
        if len(iban) >= 15 and int("".join(str(int(char, 36)) for char in iban[4:] + iban[:4])) % 97 == 1:
            return " ".join([_GAP, *groups[count:]])
    return found[0]


_MONTH_DAY = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
#: Formats that say what they are by their punctuation or a check digit, whatever the field is called.
_ID_FORMATS: list[tuple[re.Pattern[str], Callable[[str], bool]]] = [
    (re.compile(rf"(?<![a-z0-9])(?<!\d-)(?:{pattern})(?![a-z0-9]|-\d)"), check)
    for pattern, check in [
        (r"(?!000|666)\d{3}([ .-])(?!00)\d\d\1(?!0000)\d{4}", bool),  # United States
        (rf"[1-8]\d{{5}}[ -]?(?:19|20)\d\d ?{_MONTH_DAY}[ -]?\d{{3}}[\dx]", _chinese_check),
        (r"[a-ceghj-pr-tw-z][a-ceghj-npr-tw-z] ?\d\d ?\d\d ?\d\d ?[a-d]", bool),  # United Kingdom
        (r"[xyz\d]-?\d{7}-?[a-z]", _spanish_check),
        (r"\d{3}\.\d{3}\.\d{3}-\d\d", _brazilian_check),
        (rf"\d\d{_MONTH_DAY}-[1-8]\d{{6}}", bool),  # South Korea
        (r"[12] ?\d\d ?(?:0[1-9]|1[0-2]) ?\d\d ?\d{3} ?\d{3} ?\d\d", _french_check),
        (r"[a-z]{6}\d\d[a-ehlmprst]\d\d[a-z]\d{3}[a-z]", bool),  # Italy
    ]
]


def forbidden_kind(text: str, field_label: str = "") -> str | None:
    """What the text holds, if it is one of the two. Order numbers fail the issuer, length or Luhn test."""
    text = _in_ascii_digits(text)
    unexplained = _OTHER_NUMBERS.sub(_GAP, _IBAN.sub(_without_iban, text))
    if any(_is_card(digits) for digits in _digit_runs(unexplained)):
        return CARD
    undated = _DATE.sub(_GAP, text)
    label = plain(field_label).replace("_", " ")
    is_named = sum(map(str.isdigit, undated)) >= 5 and (_ID_FIELD.search(label) or _names_its_id(undated))
    return GOVERNMENT_ID if is_named or _has_id_format(unexplained) else None


def forbidden_in_pieces(pieces: Sequence[str]) -> str | None:
    """The same for a number that is spread over several fields, given in their order."""
    filled = [re.sub(r"[\s-]", "", _in_ascii_digits(piece)) for piece in pieces if piece]
    # A field that holds anything but digits ends the number.
    for is_number, group in groupby(filled, lambda piece: bool(re.fullmatch(r"\d+x?|x", piece))):
        run = list(group) if is_number else []
        if any(_is_card_in_boxes(run[start:end]) for start, end in combinations(range(len(run) + 1), 2)):
            return CARD
        if _has_id_format("-".join(run)) or _has_id_format("".join(run)):
            return GOVERNMENT_ID
    return None


def refuse_forbidden(text: str, field_label: str = "") -> None:
    if kind := forbidden_kind(text, field_label):
        raise refusal(kind)


def refusal(kind: str) -> ForbiddenNumber:
    return ForbiddenNumber(
        f"That is {kind}, which Phonewright never enters, even with approval.",
        "Ask the owner to enter it on the phone, with request_human.",
    )


def _in_ascii_digits(text: str) -> str:
    return "".join(str(unicodedata.decimal(char, char)) for char in plain(text))


def _is_card_in_boxes(boxes: list[str]) -> bool:
    """Only where they are cut as a card is: a sort code, an account and an amount add up to one by chance."""
    sizes = [len(box) for box in boxes]
    digits = "".join(boxes)
    in_fours = set(sizes[:-1]) <= {4, 8} and (sizes[-1] in (4, 8) or len(sizes) > 3)
    # Forms ask for an account number twice.
    is_repeated = len(boxes) == 2 and boxes[0] == boxes[1]
    is_cut_so = (in_fours and not is_repeated) or sizes in _OTHER_CUTS or max(sizes) <= 2
    return is_cut_so and digits.isdecimal() and _is_card(digits)


def _has_id_format(text: str) -> bool:
    return any(
        check(re.sub(r"[ .-]", "", found[0])) for pattern, check in _ID_FORMATS for found in pattern.finditer(text)
    )


def _names_its_id(text: str) -> bool:
    return any(re.match(r"\D{0,16}\d[\d -]{4}", text[found.end() :]) for found in _ID_FIELD.finditer(text))


def _digit_runs(text: str) -> Iterator[str]:
    """Every stretch of whole digit groups, so that a card is found beside its expiry date."""
    for found in _CARD_SHAPE.finditer(text):
        yield re.sub(r"\D", "", found[0])
    for found in _DIGIT_GROUPS.finditer(text):
        groups = re.findall(r"\d+", found[0])
        for start in range(len(groups)):
            digits = ""
            for group in groups[start : start + _MOST_GROUPS]:
                digits += group
                if 13 <= len(digits) <= 19:
                    yield digits
