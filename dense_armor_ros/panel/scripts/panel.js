// The views, the token, and the actions.

import { ask, tell } from "./dialogs.js";
import { follow, seen } from "./live.js";
import { patch } from "./patch.js";

const [controls, view, unlock] = ["controls", "view", "unlock"].map((id) =>
  document.getElementById(id),
);
const REFRESH_MS = 1000;
const WORTH_READING = ["teach_marks", "roll_back"];
const underWay = new Set();
let [address, shown, refreshes, mayAct] = ["", "", 0, false];
let refreshing;

function navigate() {
  if (location.hash.startsWith("#token=")) {
    localStorage.token = location.hash.slice("#token=".length);
    history.replaceState(null, "", "#now");
    checkAccess();
  }
  const [, name = "now", query = ""] = /^#(incidents|settings)(\?.*)?$/.exec(location.hash) ?? [];
  address = name === "now" ? "" : name + query;
  for (const link of document.querySelectorAll("main > nav a")) {
    link.setAttribute("aria-current", link.hash === `#${name}` && "page");
  }
  document.body.classList.toggle("aside", name !== "now");
  view.innerHTML = shown = address && "<section id=loading>Loading …</section>";
  scrollTo(0, 0);
  refresh();
}

async function refresh() {
  const turn = ++refreshes;
  clearTimeout(refreshing);
  if (!address) return;
  const html = await fetch(address)
    .then((response) => (response.ok ? response.text() : Promise.reject()))
    .catch(() => "<section>This view could not be loaded. The panel's log may say why.</section>");
  if (turn !== refreshes) return;
  if (html !== shown) patch(view, (shown = html));
  refreshing = setTimeout(refresh, REFRESH_MS);
}

function credentials() {
  return { Authorization: `Bearer ${encodeURIComponent(localStorage.token ?? "")}` };
}

async function checkAccess() {
  try {
    mayAct = await (await fetch("access", { headers: credentials() })).json();
    unlock.hidden = mayAct;
  } catch {
    if (seen !== null) setTimeout(checkAccess, REFRESH_MS);
  }
  controls.disabled = !mayAct || seen === null;
}

async function send(order) {
  try {
    const response = await fetch("act", {
      method: "POST",
      headers: { ...credentials(), "Content-Type": "application/json" },
      body: JSON.stringify({ ...order, seen }),
    });
    if (response.ok) return await response.json();
    return { outcome: "refused", message: await response.text() };
  } catch {
    return { outcome: "unanswered", message: "the panel was lost, and may or may not have done it" };
  }
}

async function act(order, title) {
  const key = JSON.stringify(order);
  if (underWay.has(key)) return false;
  underWay.add(key);
  tell(`${title} …`);
  const { outcome, message, question } = await send(order);
  const success = outcome === "done";
  underWay.delete(key);
  const brief = success && !WORTH_READING.includes(order.action);
  tell(`${title}${success ? "" : ` was ${outcome}`}: ${message}`, { refused: !success, brief });
  if (question && (await ask(message, `${title} all the same`))) {
    return act({ ...order, [question]: true }, title);
  }
  await refresh();
  return success;
}

controls.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-action]");
  if (!button) return;
  const { action, name, ask: question, type } = button.dataset;
  const title = action === "mark" ? "Mark" : button.textContent;
  if (type) {
    const value = await ask(type, title, true);
    if (value) act({ action, name, value, new_class: true }, title);
  } else if (!question || (await ask(question, title))) {
    act(name ? { action, name, value: button.value } : { action }, title);
  }
});

controls.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (await act({ ...form.dataset, value: form.elements.value.value }, "Set")) form.reset();
});

unlock.addEventListener("submit", async (event) => {
  event.preventDefault();
  localStorage.token = document.getElementById("token").value.trim();
  await checkAccess();
  tell(mayAct ? "Unlocked." : "That is not the token.", { refused: !mayAct, brief: mayAct });
  unlock.reset();
});

addEventListener("hashchange", navigate);
navigate();
follow(() => {
  document.body.classList.toggle("lost", seen === null);
  controls.disabled = !mayAct || seen === null;
  if (seen !== null) checkAccess(); // A panel that has started again has a new token.
});
