// Reads a page with web_tree.js, and puts in what its frames show, as Android does.
(source) => {
  const scale = devicePixelRatio * visualViewport.scale;
  const top = (0, eval)(source)(document.documentElement);
  const holds = (outer, inner) => outer.every((edge, at) => at < 2 ? edge <= inner[at] : edge >= inner[at]);

  function moved(node, box) {
    const limits = [innerWidth, innerHeight], corner = [box.left, box.top];
    const bounds = node.bounds.map((edge, at) =>
      Math.round(Math.min(Math.max(edge + corner[at % 2] * scale, 0), limits[at % 2] * scale)));
    const shows = bounds[2] > bounds[0] && bounds[3] > bounds[1];
    return shows ? [{ ...node, bounds, children: node.children.flatMap((child) => moved(child, box)) }] : [];
  }

  function insert(nodes, node) {
    const parent = nodes.findLast((other) => other.kind === "View" && holds(other.bounds, node.bounds));
    if (parent) return insert(parent.children, node);
    nodes.splice(nodes.findLastIndex((other) => other.bounds[1] <= node.bounds[1]) + 1, 0, node);
  }

  for (const frame of document.querySelectorAll("iframe")) {
    if (!frame.contentDocument?.body || !frame.checkVisibility()) continue;
    for (const node of frame.contentWindow.eval(source)(frame.contentDocument.documentElement)) {
      moved(node, frame.getBoundingClientRect()).forEach((shown) => insert(top, shown));
    }
  }
  return top;
}
