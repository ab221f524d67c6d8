// Makes an element's content equal to new HTML, and keeps what the user did to it: the focus,
// typed text, and what is unfolded.

export function patch(element, html) {
  const template = document.createElement("template");
  template.innerHTML = html; // From the server's templates, which escape all text.
  patchChildren(element, template.content);
}

function patchChildren(parent, model) {
  const wanted = [...model.childNodes];
  const ids = new Set(wanted.map((node) => node.id));
  const named = new Map();
  for (const child of [...parent.children].filter((one) => one.id)) {
    if (ids.has(child.id)) named.set(child.id, child);
    else child.remove();
  }
  let next = parent.firstChild;
  for (const node of wanted) {
    const alike = next && !next.id && next.nodeName === node.nodeName;
    const old = node.id ? named.get(node.id) : alike && next;
    // Moving an element would take the focus from it.
    while (old && next !== old && !next.id) {
      next = next.nextSibling;
      next.previousSibling.remove();
    }
    if (old === next && old) next = next.nextSibling;
    else parent.insertBefore(old || node, next);
    if (old) patchNode(old, node);
  }
  while (next) {
    const rest = next;
    next = next.nextSibling;
    rest.remove();
  }
}

function patchNode(old, model) {
  if (old.isEqualNode(model)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) {
    old.data = model.data;
    return;
  }
  for (const { name } of [...old.attributes]) {
    const ours = name === "open" || old.nodeName === "CANVAS";
    if (!ours && !model.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, model);
}
