// Keeps every page up to date. Each element with an id and `data-live` follows what the server would send now.
// In one marked `data-live="cards"`, requests also keep their order. The document hears "live" after each update.

import { address, reload, request } from "./browser.js";
import { copyOf, hasEdits, morph, remember } from "./morph.js";
import { poll } from "./server.js";

const EVERY_MS = 1000;
const DEAD_CARD_MS = 4000;
const HANDS_OFF_MS = 1500;
const GUARD_MS = 900;
/** What a finger must not land on by mistake. */
const GUARDED = ".request form, .choices form, .routine form, .glass";

const title = document.title;
const retiredAt = new WeakMap();
let isPressed = false;
let touchedAt = -Infinity;

export function keepCurrent() {
  remember(document.body);
  for (const type of ["pointerdown", "pointerup", "pointercancel", "pointermove", "scroll"]) {
    addEventListener(type, noteTouch, { capture: true, passive: true });
  }
  showCount();
  poll(refresh, () => EVERY_MS, (isCurrent) => {
    document.body.classList.toggle("stale", !isCurrent);
    document.getElementById("connection").hidden = isCurrent;
  });
}

function noteTouch(event) {
  touchedAt = performance.now();
  if (event.type !== "scroll") isPressed = event.buttons === 1 && event.type !== "pointercancel";
}

async function refresh(signal) {
  // Some pages are costly to make, so one with no live part of its own asks only for what surrounds it.
  const url = document.querySelector("main [data-live]") ? address() : new URL("/panel/surround", address());
  url.searchParams.set("live", "1");
  // Another of the browser's tabs may have chosen another phone since.
  url.searchParams.set("device", document.getElementById("phones").dataset.device);
  const response = await request(url, { signal });
  if (response.status === 401) reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  signal.throwIfAborted();
  if (response.status >= 500 || !page.getElementById("waiting")) throw new Error("That is not the panel's answer.");
  if (!isPressed) update(page);
}

function update(page) {
  const isSending = (within) => within.querySelector("form[method=post][aria-busy]");
  const regions = [...document.querySelectorAll("[id][data-live]:not([data-live] *)")];
  if (regions.some((region) => !page.getElementById(region.id)) && !isSending(document)) {
    // It has become another page, as when what it showed was deleted.
    if (hasEdits()) throw new Error("Reloading would lose what was typed.");
    return reload();
  }
  const places = new Map([...document.querySelectorAll(GUARDED)].map((each) => [each, placeOf(each)]));
  const focused = document.activeElement;
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (fresh && !isSending(region)) morph(region, fresh, updateCards);
  }
  if (document.activeElement !== focused) focused.focus({ preventScroll: true });
  showCount();
  document.dispatchEvent(new Event("live"));
  for (const each of document.querySelectorAll(GUARDED)) {
    if (places.get(each) !== placeOf(each)) guard(each);
  }
}

function placeOf(element) {
  const { left, top } = element.getBoundingClientRect();
  return `${Math.round(left)} ${Math.round(top)}`;
}

/** A finger that was on its way to something else must not press what has only just come to that place. */
function guard(element) {
  element.animate({ pointerEvents: ["none", "none"], opacity: [0.4, 1] }, GUARD_MS);
}

/** New cards come last. One that is no longer waiting keeps its place until the owner has seen that and is still. */
function updateCards(region, fresh) {
  if (region.dataset.live !== "cards") return false;
  const now = performance.now();
  const cardsIn = (within) => [...within.querySelectorAll(".request")];
  const isIn = (within, card) => cardsIn(within).some((each) => each.dataset.key === card.dataset.key);
  const arrived = cardsIn(fresh).filter((card) => !isIn(region, card));
  for (const card of cardsIn(region)) {
    if (!isIn(fresh, card) && !retiredAt.has(card)) retire(card, now);
  }
  const givesWay = arrived.length && cardsIn(region).every((card) => retiredAt.has(card));
  for (const card of cardsIn(region).filter((each) => retiredAt.has(each))) {
    if (givesWay || (now - retiredAt.get(card) > DEAD_CARD_MS && now - touchedAt > HANDS_OFF_MS)) card.remove();
  }
  const last = cardsIn(region).at(-1);
  last?.after(...arrived.map(copyOf));
  return Boolean(last);
}

function retire(card, now) {
  retiredAt.set(card, now);
  card.classList.add("gone");
  card.querySelector(".pill").textContent = "No longer waiting";
  for (const button of card.querySelectorAll("button")) button.disabled = true;
}

function showCount() {
  const waiting = Number(document.getElementById("waiting").textContent);
  document.title = waiting ? `(${waiting}) ${title}` : title;
}
