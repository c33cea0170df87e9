// Brings a part of the page up to date by making only the changes that the server made since it last sent that part.
// So whatever the owner or a script has done to it stays: typed text, focus, an open <details>, an added note.

/** For each node that came from the server, that node as the server last sent it. */
const sent = new WeakMap();
const edited = new WeakSet();
const inert = document.implementation.createHTMLDocument();

document.addEventListener("input", ({ target }) => target.form && edited.add(target.form));
document.addEventListener("reset", ({ target }) => edited.delete(target));

export const hasEdits = () => [...document.forms].some((form) => edited.has(form));

/** Call it before any script changes the element. */
export function remember(node, original = inert.importNode(node, true)) {
  sent.set(node, original);
  node.childNodes.forEach((child, at) => remember(child, original.childNodes[at]));
  return node;
}

export const copyOf = (fresh) => remember(document.importNode(fresh, true), fresh);

/** `special` may update an element's children in its own way, and then returns true. */
export function morph(element, fresh, special) {
  const old = sent.get(element);
  // A form's hidden fields say what the owner was looking at when they typed.
  if (edited.has(element) || element.matches("[name=nonce]")) return;
  if (old.isEqualNode(fresh) && !element.matches("[data-live]") && !element.querySelector("[data-live]")) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (value === old.getAttribute(name)) continue;
    if (value !== null) element.setAttribute(name, value);
    else if (name !== "open") element.removeAttribute(name);
  }
  sent.set(element, fresh);
  if (!special(element, fresh)) morphChildren(element, fresh, special);
}

function morphChildren(parent, fresh, special) {
  const unpaired = new Set([...parent.childNodes].filter((node) => sent.has(node)));
  const pairs = new Map();
  for (const isSame of [isUnchanged, hasSameCaption, isSameKind]) {
    for (const wanted of [...fresh.children].filter((each) => !pairs.has(each))) {
      const found = [...unpaired].find((node) => node.nodeName === wanted.nodeName && isSame(node, wanted));
      if (unpaired.delete(found)) pairs.set(wanted, found);
    }
  }
  for (const node of unpaired) node.remove();
  let next = parent.firstChild;
  for (const wanted of fresh.childNodes) {
    while (next && !sent.has(next)) next = next.nextSibling;
    const node = pairs.get(wanted) ?? copyOf(wanted);
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
    if (pairs.has(wanted)) morph(node, wanted, special);
  }
}

const isUnchanged = (node, wanted) => sent.get(node).isEqualNode(wanted);
const hasSameCaption = (node, wanted) => hasSameKey(node, wanted) && caption(sent.get(node)) === caption(wanted);

/** A form that would now do something else is another form, and so takes no click for a moment. */
const isSameKind = (node, wanted) => hasSameKey(node, wanted) && (node.nodeName !== "FORM" || edited.has(node));

function hasSameKey(node, wanted) {
  const names = ["id", "data-key", "data-input", "action", "name", "src", "data-src"];
  return names.every((name) => sent.get(node).getAttribute(name) === wanted.getAttribute(name));
}

function caption(element) {
  if (element.nodeName !== "FORM") return element.querySelector("h1, h2, h3, summary")?.textContent;
  return [...element.querySelectorAll("[type=hidden]:not([name=nonce])")].map((field) => field.value).join("\n");
}
