// What every page does.

import { address, forgetHash } from "./browser.js";
import { postForms } from "./forms.js";
import { keepCurrent } from "./live.js";
import { showKeptToast } from "./messages.js";
import { showTimes } from "./times.js";

keepCurrent();
postForms();
showKeptToast();
localise();
document.addEventListener("live", localise);

function localise() {
  showTimes();
  for (const field of document.querySelectorAll("[data-own-zone]")) {
    field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
    delete field.dataset.ownZone;
  }
}

document.addEventListener("click", ({ target }) => {
  document.getElementById(target.closest("[data-opens]")?.dataset.opens)?.showModal();
  target.closest("[data-closes]")?.closest("dialog").close();
});

const linked = document.getElementById(address().hash.slice(1));
if (linked instanceof HTMLDialogElement) {
  forgetHash();
  linked.showModal();
}
