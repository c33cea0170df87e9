// The policy's editor. Behind the text box lies an unseen copy of its lines, which wrap alike and carry the numbers.

import { post } from "./server.js";

const CHECKS_AFTER_MS = 700;

export function startEditor(editor) {
  const box = editor.querySelector("textarea");
  const lines = editor.querySelector(".lines");
  const note = document.getElementById("mistake");
  const jump = document.getElementById("to-mistake");
  let wrongLine = Number(editor.dataset.line);
  let timer;

  function draw() {
    const rows = box.value.split("\n").map((text, index) => {
      const className = index + 1 === wrongLine ? "wrong" : "";
      return Object.assign(document.createElement("div"), { textContent: text, className });
    });
    lines.replaceChildren(...rows);
    jump.hidden = !wrongLine;
    box.ariaInvalid = wrongLine ? "true" : null;
  }

  async function check() {
    const text = box.value;
    const answer = await post("/panel/setup/policy/check", { csrf: box.form.elements.csrf.value, text });
    if (answer.status !== "done" || text !== box.value) return;
    wrongLine = answer.line;
    // What a failed save has said since the last edit says more.
    if (!note.textContent) Object.assign(note, { className: "note bad", textContent: answer.message });
    draw();
  }

  box.addEventListener("input", () => {
    wrongLine = null;
    note.textContent = "";
    draw();
    clearTimeout(timer);
    timer = setTimeout(check, CHECKS_AFTER_MS);
  });

  jump.addEventListener("click", () => {
    const start = box.value.split("\n", wrongLine - 1).reduce((sum, line) => sum + line.length + 1, 0);
    box.focus({ preventScroll: true });
    box.setSelectionRange(start, start);
    lines.querySelector(".wrong")?.scrollIntoView({ block: "center" });
  });

  draw();
}
