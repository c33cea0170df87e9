// For the forms of routines: chosen files, and the key that makes a form which is sent twice run once.

// Written in Base64, a larger one would pass the server's limit for a request.
const MOST_BYTES = 750_000;

document.addEventListener("change", ({ target: chooser }) => {
  if (chooser.type !== "file") return;
  const [chosen] = chooser.files;
  const { file, file_name: name } = chooser.form.elements;
  file.value = "";
  if (!chosen) return;
  if (chosen.size > MOST_BYTES) return chooser.setCustomValidity("The panel takes files of up to 750 kB.");
  chooser.setCustomValidity("The file is still being read.");
  const reader = new FileReader();
  reader.onerror = () => chooser.setCustomValidity("That file cannot be read.");
  reader.onload = () => {
    file.value = (reader.result.split(";base64,")[1] ?? "").replaceAll("+", "-").replaceAll("/", "_");
    name.value = chosen.name;
    chooser.setCustomValidity("");
  };
  reader.readAsDataURL(chosen);
});

document.addEventListener(
  "submit",
  ({ target: form }) => {
    const nonce = form.elements.namedItem("nonce");
    if (nonce) nonce.value ||= crypto.getRandomValues(new Uint32Array(3)).join("-");
  },
  { capture: true },
);
