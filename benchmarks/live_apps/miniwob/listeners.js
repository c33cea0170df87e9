// Chrome tells Android that an element is clickable if it listens for a mouse button. web_tree.js sees only `onclick`.
if (location.pathname.startsWith("/miniwob/")) {
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (kind, ...rest) {
    const isButton = ["click", "mousedown", "mouseup"].includes(kind);
    if (isButton && this instanceof HTMLElement && !this.matches("html, body")) this.onclick ??= () => {};
    return listen.call(this, kind, ...rest);
  };
}
