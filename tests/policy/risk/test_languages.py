"""The word lists of many languages, side by side, and against Android's own translations."""

import re
import shutil
import subprocess
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest
from support import need
from support.risk_pages import button, centre, page, text, view

from phonewright.devices.inputs import Touch
from phonewright.policy.risk import wording
from phonewright.policy.risk.inputs import assess
from phonewright.policy.risk.lexicon import WordLists, lexicon
from phonewright.screen import Role, has_words, same_words, tokens

FRAMEWORK = Path("/usr/share/android-framework-res/framework-res.apk")
LANGUAGES = {
    file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8"))
    for file in (files("phonewright.policy.risk") / "words").iterdir()
}
ANDROID_CODES = {"in": "id", "iw": "he", "tl": "fil", "": "en"}


def tap(label, *others):
    screen = page(view(Role.LAYOUT, height=400), *others, button(label))
    return assess(screen, Touch(centre(screen, label)), lexicon())


def phrases(language, name):
    return [phrase.strip() for phrase in LANGUAGES[language].get(name, "").split(",") if phrase.strip()]


@pytest.fixture(scope="module")
def translations():
    """Android's strings by name, and then by locale."""
    need(FRAMEWORK.exists() and shutil.which("aapt2"), "needs Debian's android-framework-res and aapt")
    dump = subprocess.check_output(["aapt2", "dump", "resources", FRAMEWORK], encoding="utf-8")
    blocks = re.findall(r" string/(delete|cancel)\b.*\n((?: {6}.*\n)+)", dump)
    found = {name: dict(re.findall(r'\((.*?)\) "(.*)"', block)) for name, block in blocks}
    # The pseudo-locales are English, garbled.
    return {name: {key: word for key, word in words.items() if "-rX" not in key} for name, words in found.items()}


def is_covered(locale):
    code = locale.split("-")[0]
    return ANDROID_CODES.get(code, code) in LANGUAGES


def test_delete_asks_in_a_dialog_in_every_locale_of_android(translations):
    assert len(translations["delete"]) > 80
    for locale, label in translations["delete"].items():
        risk = tap(label, text("IMG_2041"), button(translations["cancel"][locale]))
        assert risk, locale
        assert risk.reason.startswith("it says") or not is_covered(locale), locale


def test_cancel_passes_under_a_question_about_deleting_in_every_covered_language(translations):
    locales = [locale for locale in translations["cancel"] if is_covered(locale)]
    assert {ANDROID_CODES.get(code, code) for code in locales} >= set(LANGUAGES) - {"any", "zh"}
    for locale in locales:
        delete = translations["delete"][locale]
        assert tap(translations["cancel"][locale], text(f"{delete}?"), button(delete)) is None, locale


@pytest.mark.parametrize("language", sorted(LANGUAGES))
def test_every_phrase_is_in_a_known_list_and_is_found_in_itself(language):
    for name in set(LANGUAGES[language]) - {"pairs", "verb_last", "keeps_accents"}:
        assert name in WordLists.model_fields
        for phrase in phrases(language, name):
            spans = lexicon().index.find(phrase.strip("*")).get(name, ())
            assert any(span.language in (language, "") for span in spans), (name, phrase)


def test_no_language_takes_back_another_s_risky_word():
    """Whatever any list says of the word or of its neighbour, it commits unless its own language excuses it."""
    for language in LANGUAGES:
        for phrase in phrases(language, "risky"):
            assert wording.commitments(lexicon(), phrase.strip("*")), (language, phrase)


@pytest.mark.parametrize(
    "label",
    [
        "Nu betalen",  # "Now" in Dutch is "not" in Romanian.
        "Nu transfer",
        "No zapłać",  # "Well" in Polish.
        "Ne sil",
        "Del",  # "Share" in Danish is "of the" in Spanish.
        "No cartão agora já",  # "On the" in Portuguese.
    ],
)
def test_a_word_that_is_harmless_in_another_language_lets_nothing_through(label):
    assert tap(label)


def test_a_word_that_is_yes_in_one_language_and_no_in_another_is_yes():
    words = lexicon(WordLists(declines=("tak",)))
    screen = page(text("Usunąć zdjęcie?"), button("Tak"))
    assert assess(screen, Touch(centre(screen, "Tak")), lexicon())
    assert assess(screen, Touch(centre(screen, "Tak")), words)


@pytest.mark.parametrize(
    "label",
    ["SİL", "SATIN AL", "Xoá", "Xóa", "حفظ وإرسال", "اِدْفَعْ", "والحذف", "ולמחוק", "ลบทั้งหมด", "ख़रीदें", "நீக்கு"],
)
def test_a_risky_word_is_read_however_its_script_writes_it(label):
    assert tap(label).reason.startswith("it says")


@pytest.mark.parametrize(
    "label", ["No enviar", "Bạn bè", "Bản đồ", "Lịch sử thanh toán", "ประวัติการโอนเงิน", "سجل الدفع"]
)
def test_a_harmless_label_that_holds_the_letters_of_a_risky_word_passes(label):
    assert tap(label) is None


@pytest.mark.parametrize("price", ["٤٩٫٩٩ ر.س", "₹४९९", "৳৫০০", "๙๙ บาท", "៛5000", "۵۰٬۰۰۰ تومان", "25.000đ"])
def test_a_price_is_read_in_any_digits_and_currency(price):
    assert wording.charges(lexicon(), price)


def test_a_vowel_sign_is_part_of_its_word():
    assert tokens("पैसे भेजें") == ("पैसे", "भेजें")
    assert not same_words("काम", "कम")
    assert not has_words("ปู่", "ปู")


def test_scripts_with_no_spaces_are_searched_by_letter():
    assert has_words("លុបទាំងអស់", "លុប")
    assert has_words("အားလုံးဖျက်ရန်", "ဖျက်")


def test_turkish_capitals_match_their_small_letters():
    assert same_words("SATIN AL", "Satın al")
    assert same_words("İPTAL", "iptal")
