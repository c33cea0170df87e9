// The live view: frames in, and the owner's input out. live.js follows the rest of the page, so any part of it may
// come and go.

import { pictureAt } from "./browser.js";
import { watchGestures } from "./gestures.js";
import { toast } from "./messages.js";
import { get, poll, post } from "./server.js";

const remote = document.getElementById("remote");
const part = (id) => document.getElementById(id);
const isInHand = () => "inHand" in remote.dataset;
const query = () => new URLSearchParams({ device: remote.dataset.device });
const postHere = (url, fields) => post(url, { csrf: remote.dataset.csrf, device: remote.dataset.device, ...fields });
const prepared = new WeakSet();

/** The frame that is on the page. Input names it, and the server checks that the phone still shows it. */
let shown = null;
let sending = Promise.resolve(true);
let queued = 0;
/** Names the wait for a one-time code, while there is one. */
let codeWait = null;

const pause = () => (isInHand() ? 300 : 600);
const lookSoon = poll(look, pause, (isCurrent) => isCurrent || showNote("Not live. Trying again…", false));

async function look(signal) {
  if (!part("glass")) return;
  const state = await get(`/panel/phone/state?${query()}`, signal);
  if (state.steps) showSteps(state.steps);
  if (state.frame && state.frame !== part("glass").dataset.frame) await showFrame(state, signal);
  signal.throwIfAborted();
  showNote(state.note ?? state.message, Boolean(state.frame));
}

function showNote(note, isLive) {
  if (!part("glass")) return;
  part("glass").classList.toggle("stale", !isLive);
  if (part("frame-note").textContent !== note) part("frame-note").textContent = note;
}

async function showFrame({ frame, size }, signal) {
  const image = Object.assign(new Image(), { src: await pictureAt(`/panel/frames/${frame}`), id: "frame", alt: "" });
  await image.decode();
  signal.throwIfAborted();
  part("frame")?.remove();
  part("glass").prepend(image);
  shown = { id: frame, size };
  part("glass").dataset.frame = frame;
}

function showSteps(steps) {
  const list = part("steps");
  if (list.textContent === steps.join("")) return;
  list.replaceChildren(...steps.map((step) => Object.assign(document.createElement("li"), { textContent: step })));
}

/** In order. Once one has failed, those behind it are dropped: they were meant for a screen that did not come. */
function send(fields, frame = shown) {
  if (!fields.wait) cancelCodeWait();
  const before = queued++ ? sending : Promise.resolve(true);
  part("glass").ariaBusy = "true";
  sending = before.then(async (went) => {
    const answer = went && (await postHere("/panel/phone/input", { frame: frame?.id ?? "", ...fields }));
    const wasCancelled = answer.code === "interrupted" && answer.status === "failed";
    if (answer && !wasCancelled && (answer.status !== "done" || answer.message)) toast(answer.message);
    if (!--queued) part("glass")?.removeAttribute("aria-busy");
    lookSoon();
    return answer.status === "done" || wasCancelled;
  });
  return sending;
}

async function typeTheCode() {
  if (codeWait) return;
  const wait = (codeWait = String(Math.random()));
  part("code-wait").hidden = false;
  await send({ action: "wait_for_otp", wait });
  if (codeWait === wait) codeWait = null;
  if (!codeWait) part("code-wait")?.setAttribute("hidden", "");
}

/** Any other input does this too, so the wait never locks the controls. */
function cancelCodeWait() {
  if (codeWait) postHere("/panel/phone/cancel-code", { wait: codeWait });
  codeWait = null;
}

async function listApps(choice) {
  const apps = await get(`/panel/phone/apps?${query()}`).catch(() => null);
  if (Array.isArray(apps)) choice.append(...apps.map((app) => new Option(app.name, app.package)));
  else prepared.delete(choice);
}

function prepare() {
  const isNew = (element) => element && !prepared.has(element) && prepared.add(element);
  if (isNew(part("glass"))) watchGestures(part("glass"), part("finger"), isInHand, () => shown, send);
  if (isNew(part("apps"))) listApps(part("apps"));
}

remote.addEventListener("click", ({ target }) => {
  const key = target.closest("button[data-key]")?.dataset.key;
  if (key) send({ action: "key", key });
  else if (target.closest("[data-code]")) typeTheCode();
  else if (target.closest("[data-cancel-code]")) cancelCodeWait();
  else if (target.closest("#glass") && !isInHand()) toast("Take over first, so that no agent acts while you do.");
});

remote.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.input) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  if (await send({ action: form.dataset.input, ...Object.fromEntries(new FormData(form)) })) form.reset();
  form.ariaBusy = null;
});

addEventListener("pagehide", cancelCodeWait);
document.addEventListener("live", prepare);
prepare();
