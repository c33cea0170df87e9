// Forms are sent in the background, so that an error appears beside what was typed and nothing is lost.

import { go, reload } from "./browser.js";
import { keepToast, say, toast } from "./messages.js";
import { post } from "./server.js";

export function postForms() {
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter } = event;
    if (form.getAttribute("method") !== "post") return;
    event.preventDefault();
    const question = submitter?.dataset.confirm ?? form.dataset.confirm;
    if (form.ariaBusy || (question && !confirm(onPhone(form) + question))) return;

    form.ariaBusy = "true";
    const answer = await post(form.getAttribute("action"), new FormData(form, submitter));
    if (answer.location) {
      keepToast(answer.message);
      return go(answer.location);
    }
    form.ariaBusy = null;
    renewNonce(form, answer);
    report(form, answer);
  });
  // A page that comes back from the browser's memory would still be busy, and out of date.
  addEventListener("pageshow", (event) => event.persisted && reload());
}

const onPhone = ({ dataset }) => (dataset.phone ? `Phone: ${dataset.phone}\n\n` : "");

/** A call that was turned away may be made again. One that got no answer keeps its key, so that it runs once. */
function renewNonce(form, answer) {
  const nonce = form.elements.namedItem("nonce");
  if (nonce && answer.status !== "unknown") nonce.value += "+";
}

function report(form, answer) {
  if (!form.matches(".stack, .answers")) return toast(answer.message);
  const note = form.querySelector("[data-outcome]") ?? form.appendChild(document.createElement("p"));
  note.dataset.outcome = "";
  note.role = "alert";
  note.className = `note ${answer.status === "done" ? "good" : "bad"}`;
  say(note, answer.message);
  note.scrollIntoView({ block: "nearest" });
}
