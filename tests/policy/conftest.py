from xml.sax.saxutils import quoteattr

import pytest
from PIL import Image
from support.first_uses import allow_codes

from phonewright.config import load_settings
from phonewright.gate.home import Home


@pytest.fixture
def owned():
    """The home folder, as the owner's commands see it."""
    with Home(load_settings()) as opened:
        yield opened


@pytest.fixture
def bank(phone):
    """A session at the bank's sign-in form."""
    assert phone.open_app("com.example.bank").status == "done"
    return phone


@pytest.fixture
def asked_for_code(bank):
    """Signs in as far as the code, and returns the session."""

    allow_codes()

    def go():
        bank.type_text("40211873", label="Customer number")
        bank.type_text("7391", label="PIN")
        assert bank.tap("Log in").status == "done"
        return bank

    return go


@pytest.fixture
def signed_in(asked_for_code):
    phone = asked_for_code()
    assert phone.wait_for_otp(enter=True).status == "done"
    return phone


@pytest.fixture
def show(sim, tmp_path):
    """Puts screens on the phone; any input moves on to the next. Each is a list of (class, attributes), a row each."""

    def put(*screens, app="com.example.form"):
        folder = tmp_path / "screens"
        folder.mkdir(exist_ok=True)
        for number, rows in enumerate(screens):
            nodes = ""
            for row, (kind, given) in enumerate(rows):
                top = 600 + row * 200
                usual = {"class": f"android.widget.{kind}", "package": app, "bounds": f"[40,{top}][1040,{top + 150}]"}
                attributes = usual | {"hint": "", "clickable": str(kind != "TextView").lower()} | given
                nodes += f"<node {' '.join(f'{name}={quoteattr(value)}' for name, value in attributes.items())}/>"
            window = f'<node class="android.widget.FrameLayout" package="{app}" bounds="[0,0][1080,2400]">'
            (folder / f"{number}.xml").write_text(f"<hierarchy>{window}{nodes}</node></hierarchy>", encoding="utf-8")
        sim.configure(playback=str(folder))

    return put


@pytest.fixture
def is_painted_out():
    """Whether a box of a screenshot is one flat colour, and not the white or grey that it would have been."""

    def check(picture, box):
        colours = Image.open(picture).convert("RGB").crop(tuple(box)).getcolors(1)
        return colours is not None and colours[0][1] == (0x3A, 0x3F, 0x4B)

    return check
