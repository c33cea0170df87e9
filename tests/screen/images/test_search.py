"""The search is right or it declines, on screens that are drawn to mislead it."""

import random

import pytest
from PIL import Image
from support.drawing import BLUE, Canvas, encoded

from phonewright.errors import UsageError
from phonewright.screen.geometry import Box
from phonewright.screen.images.compare import has_changed
from phonewright.screen.images.picture import Picture
from phonewright.screen.images.reference import Reference, cut, cut_around
from phonewright.screen.parse.android_xml import read_android_xml


def button(words="Claim", **look):
    canvas = Canvas()
    return cut(canvas.picture, canvas.button(words, 30, 300, **look))


def assert_found(reference, picture, *boxes):
    found = sorted(each.box for each in reference.find(picture))
    assert found == [pytest.approx(box, abs=3) for box in sorted(boxes)]


@pytest.fixture(scope="module")
def claim():
    return button()


@pytest.mark.parametrize(
    ("size", "dp"),
    [((1080, 2400), 3), ((720, 1600), 2), ((1440, 3200), 4), ((1080, 2400), 2.625), ((1080, 2400), 3.5)]
    + [((2400, 1080), dp) for dp in (3, 2)],
)
def test_a_button_is_found_when_it_is_drawn_afresh_on_another_screen(claim, size, dp):
    canvas = Canvas(size, dp=dp)
    canvas.button("Close", 61, 100)
    box = canvas.button("Claim", 61.3, 200.4)
    assert_found(claim, canvas.picture, box)


@pytest.mark.parametrize("place", [(0, 0), (220, 0), (0, 752), (220, 752)])
def test_a_button_is_found_in_each_corner(claim, place):
    canvas = Canvas()
    box = canvas.button("Claim", *place)
    assert_found(claim, canvas.picture, box)


@pytest.mark.parametrize("place", [(-40, 300), (270, 300), (100, 776)])
def test_a_button_that_is_partly_off_the_screen_is_not_found(claim, place):
    canvas = Canvas()
    canvas.button("Claim", *place)
    assert claim.find(canvas.picture) == []


@pytest.mark.parametrize(
    ("words", "other"),
    [("Pay $10", "Pay $70"), ("Pay $18.00", "Pay $13.00"), ("Level 8", "Level 6"), ("Send 100", "Send 1000")],
)
@pytest.mark.parametrize("text_size", [12, 16])
def test_one_changed_digit_is_no_match(words, other, text_size):
    reference = button(words, size=text_size)
    for size in ((1080, 2400), (720, 1600)):
        canvas = Canvas(size)
        canvas.button(other, 60, 500, size=text_size)
        assert reference.find(canvas.picture) == []


@pytest.mark.parametrize("look", [{"fill": "#2f9f4d"}, {"fill": "#808080"}, {"fill": "#2f6fbd"}, {"ink": "#aaccff"}])
def test_the_same_shape_in_another_colour_is_no_match(claim, look):
    canvas = Canvas()
    canvas.button("Claim", 60, 500, **look)
    assert claim.find(canvas.picture) == []


def test_faint_words_count_beside_a_bold_shape():
    def card(words):
        canvas = Canvas(paper="white")
        canvas.icon(4, 100, 300, "black")
        canvas.text(words, 180, 320, ink="#d8d8d8")
        return canvas

    reference = cut(card("Once").picture, Canvas().box(95, 295, 125, 50))
    assert reference.find(card("Always").picture) == []


def test_a_spark_behind_a_button_is_excused_but_a_price_on_it_is_not():
    reference, canvas = button("Get"), Canvas()
    box = canvas.button("Get", 100, 300)
    canvas.icon(8, 225, 322, "white", side=4)
    assert_found(reference, canvas.picture, box)
    canvas.button("Get", 100, 300)
    canvas.text("$9", 228, 324, size=11, ink="white")
    assert reference.find(canvas.picture) == []


@pytest.mark.parametrize(("words", "width", "height"), [("Claim", 140, 48), ("OK", 80, 36), ("Continue", 300, 48)])
def test_twins_are_both_found_wherever_they_lie(words, width, height):
    reference, chance = button(words, width=width, height=height), random.Random(1)
    for _ in range(8):
        canvas = Canvas()
        places = [(chance.uniform(0, 50), chance.uniform(top, top + 300)) for top in (30, 400)]
        boxes = [canvas.button(words, *place, width=width, height=height) for place in places]
        assert_found(reference, canvas.picture, *boxes)


def test_one_tile_is_picked_out_of_a_shuffled_grid_and_so_is_its_twin():
    def grid(numbers):
        canvas = Canvas()
        places = {number: (5 + at % 7 * 50, 40 + at // 7 * 50) for at, number in enumerate(numbers)}
        return canvas, {n: canvas.button(str(n), *place, width=44, height=44) for n, place in places.items()}

    (first, then), (second, now) = grid(range(98)), grid(random.Random(2).sample(range(98), 98))
    for number in (8, 38, 69):
        reference = cut(first.picture, then[number])
        assert_found(reference, second.picture, now[number])
    twin = second.button("69", 5, 745, width=44, height=44)
    assert_found(reference, second.picture, now[69], twin)


def test_an_icon_is_not_taken_for_one_like_it():
    canvas, others = Canvas(), Canvas()
    reference = cut(canvas.picture, canvas.icon(8, 100, 100))
    for at, sides in enumerate((5, 6, 7, 40)):
        others.icon(sides, 20 + at * 50, 300)
    assert reference.find(others.picture) == []


@pytest.mark.parametrize("side", [5, 12, 300])
def test_tiny_and_huge_images_are_found(side):
    canvas, later = Canvas(), Canvas()
    reference = cut(canvas.picture, canvas.icon(3, 30, 100, side=side))
    later.icon(3, 41, 10, side=side, ctx=180)
    box = later.icon(3, 41, 403, side=side)
    assert_found(reference, later.picture, box)
    assert reference.find(Picture(Image.new("RGB", (9, 7)))) == []


def test_jpeg_noise_on_either_side_is_borne(claim):
    canvas = Canvas()
    box = canvas.button("Claim", 100, 300)
    assert_found(claim, Picture.of(encoded(canvas.image, "JPEG", quality=75)), box)
    assert_found(Reference.of(encoded(canvas.image.crop(box), "JPEG", quality=75), "It"), canvas.picture, box)


@pytest.mark.parametrize("paper", ["white", "#121212"])
@pytest.mark.parametrize(("scrim", "opacity"), [("black", 0.2), ("black", 0.32), ("white", 0.2), ("black", 1)])
def test_a_screen_under_a_scrim_is_no_match(paper, scrim, opacity):
    canvas = Canvas(paper=paper)
    canvas.text("Next", 100, 100, ink="#808080")
    reference = cut(canvas.picture, canvas.box(75, 88, 50, 24))
    veiled = Image.blend(canvas.image, Image.new("RGB", canvas.image.size, scrim), opacity)
    assert reference.find(Picture(veiled)) == []


def test_an_icon_from_a_light_theme_is_declined_in_a_dark_one():
    light, dark = Canvas(), Canvas(paper="#121212")
    dark.icon(5, 100, 100)
    assert cut(light.picture, light.icon(5, 100, 100)).find(dark.picture) == []


def test_a_transparent_image_is_refused_and_an_opaque_one_with_alpha_is_not():
    canvas = Canvas()
    box = canvas.icon(5, 100, 100)
    icon = canvas.image.crop(box).convert("RGBA")
    assert_found(Reference.of(encoded(icon), "It"), canvas.picture, box)
    icon.putalpha(icon.convert("L").point(lambda level: 255 * (level < 200)))
    with pytest.raises(UsageError, match="transparent"):
        Reference.of(encoded(icon), "It")


def test_a_plain_patch_a_gradient_an_edge_and_a_crumb_have_too_little_detail():
    edge, crumb = Image.new("RGB", (120, 120), "white"), Canvas()
    edge.paste(BLUE, (0, 60, 120, 120))
    box = crumb.icon(3, 10, 10, side=3)
    for image in (Image.new("RGB", (90, 90), BLUE), Image.linear_gradient("L"), edge, crumb.image.crop(box)):
        with pytest.raises(UsageError, match="too little detail"):
            Reference.of(encoded(image), "It")


def test_scraps_along_the_rim_are_not_detail():
    canvas = Canvas()
    canvas.text("Internet", 100, 100)
    with pytest.raises(UsageError, match="too little detail"):
        cut(canvas.picture, canvas.box(118, 50, 100, 100))


def test_a_cut_around_a_point_grows_until_it_is_unlike_its_twin():
    canvas = Canvas()
    for y, name in ((200, "Tea"), (500, "Cocoa")):
        canvas.text(name, 150, y - 16)
        add = canvas.button("Add", 120, y, width=60, height=32)
    reference, box = cut_around(canvas.picture, add.centre)
    assert box.overlap(add) == add
    assert_found(reference, canvas.picture, box)
    assert cut_around(canvas.picture, (900, 2100)) is None


def test_a_blinking_cursor_and_the_clock_are_no_change_but_a_new_word_is():
    before, after = Canvas(), Canvas()
    after.text("12:01", 40, 14)
    after.image.paste("black", after.box(100, 300, 2, 20))
    assert not has_changed(before.picture, after.picture)
    after.text("Done", 200, 500)
    assert has_changed(before.picture, after.picture)
    assert not has_changed(before.picture, after.picture, Box(0, 1800, 1080, 2400))


def test_controls_on_real_screenshots_are_found_and_not_once_they_are_dimmed_or_gone(data):
    checked = 0
    for file in sorted((data / "screens").rglob("*.png"))[::3]:
        picture, screen = Picture.of(file.read_bytes()), read_android_xml(file.with_suffix(".xml").read_bytes())
        named = [each for each in screen.elements if each.takes_taps and each.words]
        made = named and cut_around(picture, picture.from_screen(named[0].box, screen.size).centre)
        if made:
            (reference, box), gone = made, picture.colour.copy()
            gone.paste(gone.getpixel(box[:2]), box)
            assert_found(reference, picture, box)
            assert reference.find(Picture(gone)) == [], file
            assert reference.find(Picture(picture.colour.point(lambda level: level * 0.68))) == [], file
            checked += 1
    assert checked >= 5
