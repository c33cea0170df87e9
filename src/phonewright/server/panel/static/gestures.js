// Turns a finger, a mouse or the keyboard on the picture into taps and swipes. Places are shares of its size.

const SLOP_PIXELS = 10;
const HOLD_SECONDS = 0.5;
const STEP = 0.025;
/** A wheel's swipe starts between these heights, clear of the status bar and of a keyboard. */
const WHEEL = { highest: 0.2, lowest: 0.58, least: 0.06, most: 0.35, linePixels: 32 };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SCROLLS = { PageDown: [0.7, 0.3], PageUp: [0.3, 0.7] };

export function watchGestures(glass, finger, isInHand, shownFrame, send) {
  let press = null;
  let turned = 0;
  let isScrolling = false;
  let pointer = [0.5, 0.5];

  function point(place) {
    pointer = place.map((share) => Math.min(Math.max(share, 0), 0.999));
    finger.hidden = false;
    finger.style.left = `${pointer[0] * 100}%`;
    finger.style.top = `${pointer[1] * 100}%`;
    return pointer;
  }

  function placeOf(event) {
    const box = glass.getBoundingClientRect();
    return point([(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height]);
  }

  function gesture(action, frame, from, to = from, seconds = 0.3) {
    if (!frame) return;
    const [x, y, to_x, to_y] = [...from, ...to].map((share, at) => Math.floor(share * frame.size[at % 2]));
    return send({ action, x, y, to_x, to_y, seconds: Math.min(Math.max(seconds, 0.1), 3) }, frame);
  }

  glass.addEventListener("pointerdown", (event) => {
    if (!isInHand() || !event.isPrimary || event.button) return;
    glass.setPointerCapture(event.pointerId);
    press = { event, place: placeOf(event), frame: shownFrame() };
  });
  glass.addEventListener("pointermove", (event) => press && event.isPrimary && placeOf(event));
  glass.addEventListener("pointercancel", () => (press = null));
  glass.addEventListener("contextmenu", (event) => event.preventDefault());
  glass.addEventListener("pointerup", async (event) => {
    if (!press || !event.isPrimary) return;
    const { event: down, place, frame } = press;
    press = null;
    const seconds = (event.timeStamp - down.timeStamp) / 1000;
    const hasMoved = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLOP_PIXELS;
    const action = hasMoved ? "swipe" : seconds > HOLD_SECONDS ? "long_press" : "tap";
    await gesture(action, frame, place, placeOf(event), seconds);
    finger.hidden = !press;
  });

  /** One slow swipe at a time, for all that the wheel has turned since the last. */
  async function scroll(event) {
    if (!isInHand() || event.ctrlKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    const box = glass.getBoundingClientRect();
    turned += (event.deltaY * [1, WHEEL.linePixels, box.height][event.deltaMode]) / box.height;
    if (isScrolling) return;
    isScrolling = true;
    const x = Math.min(Math.max((event.clientX - box.left) / box.width, 0.1), 0.9);
    const y = (event.clientY - box.top) / box.height;
    // A shorter swipe would be taken for a tap.
    while (Math.abs(turned) >= WHEEL.least) {
      const step = Math.sign(turned) * Math.min(Math.abs(turned), WHEEL.most);
      const from = Math.min(Math.max(y, WHEEL.highest + Math.max(step, 0)), WHEEL.lowest);
      // No more than one swipe is owed, so the phone stops soon after the wheel does.
      turned = Math.sign(turned) * Math.min(Math.abs(turned - step), WHEEL.most);
      if (!(await gesture("swipe", shownFrame(), [x, from], [x, from - step], 0.4))) turned = 0;
    }
    isScrolling = false;
  }
  glass.addEventListener("wheel", scroll, { passive: false });

  glass.addEventListener("keydown", (event) => {
    if (!isInHand()) return;
    if (event.key in ARROWS) {
      point(pointer.map((share, axis) => share + ARROWS[event.key][axis] * STEP * (event.shiftKey ? 4 : 1)));
    } else if (event.key in SCROLLS) {
      const [from, to] = SCROLLS[event.key].map((down) => [0.5, down]);
      if (!event.repeat) gesture("swipe", shownFrame(), from, to, 0.6);
    } else if (event.key === " " || event.key === "Enter") {
      // The first press only shows where the pointer is.
      if (finger.hidden) point(pointer);
      else if (!event.repeat) gesture(event.shiftKey ? "long_press" : "tap", shownFrame(), pointer);
    } else {
      return;
    }
    event.preventDefault();
  });
}
