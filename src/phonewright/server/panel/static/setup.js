// What the pages of Setup do: filter a list, copy a text, and edit the policy.

import { startEditor } from "./editor.js";
import { toast } from "./messages.js";

for (const editor of document.querySelectorAll(".editor")) startEditor(editor);

document.querySelector("[data-filters]")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const row of document.getElementById(target.dataset.filters).children) {
    row.hidden = !row.querySelector(".grows").textContent.toLowerCase().includes(wanted);
  }
});

document.querySelector("[data-copies]")?.addEventListener("click", async ({ currentTarget }) => {
  const source = document.getElementById(currentTarget.dataset.copies);
  try {
    await navigator.clipboard.writeText(source.textContent);
    toast("Copied.");
  } catch {
    // A page on plain HTTP, or in a frame, has no clipboard.
    getSelection().selectAllChildren(source);
    toast("It is selected. Copy it as you would any text.");
  }
});
