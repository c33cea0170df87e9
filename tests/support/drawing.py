"""Draws screenshots with known contents, at any density."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from phonewright.screen.geometry import Box
from phonewright.screen.images.picture import Picture

PAPER, INK, BLUE = "#f4f5f9", "#1b1f27", "#2f6fed"


class Canvas:
    """Places are given in density-independent pixels, and boxes come back in pixels."""

    def __init__(self, size=(1080, 2400), paper=PAPER, dp=None):
        self.image, self.dp = Image.new("RGB", size, paper), dp or min(size) / 360
        self._draw = ImageDraw.Draw(self.image)

    def box(self, x, y, width, height):
        return Box(*(round(edge * self.dp) for edge in (x, y, x + width, y + height)))

    def text(self, words, x, y, size=16, ink=INK):
        """Centred on the place."""
        font = ImageFont.load_default(round(size * self.dp))
        self._draw.text((x * self.dp, y * self.dp), words, ink, font, anchor="mm")

    def button(self, words, x, y, fill=BLUE, ink="white", width=140, height=48, size=16):
        box = self.box(x, y, width, height)
        self._draw.rounded_rectangle((*box[:2], box.right - 1, box.bottom - 1), 10 * self.dp, fill)
        self.text(words, x + width / 2, y + height / 2, size, ink)
        return box

    def icon(self, sides, x, y, fill=BLUE, side=40, ctx=0):
        box = self.box(x, y, side, side)
        mask = Image.new("L", (box.width * 4, box.height * 4))
        ImageDraw.Draw(mask).regular_polygon((box.width * 2, box.height * 2, box.width * 1.6), sides, ctx, 255)
        self.image.paste(fill, box, mask.reduce(4))
        return box

    @property
    def picture(self):
        return Picture(self.image)


def encoded(image, kind="PNG", **options):
    buffer = BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


BLANK_TREE = (
    '<hierarchy rotation="0"><node class="android.view.SurfaceView" package="com.example.drawn" enabled="true" '
    'bounds="[0,0][{},{}]"/></hierarchy>'
)


def play(sim, folder, *canvases):
    """Has the phone show these as an app with no tree, and move on to the next at each input."""
    folder.mkdir()
    for number, canvas in enumerate(canvases):
        canvas.image.save(folder / f"{number}.png", compress_level=1)
        (folder / f"{number}.xml").write_text(BLANK_TREE.format(*canvas.image.size))
    sim.reset(playback=str(folder))
