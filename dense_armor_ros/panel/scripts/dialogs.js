// Questions to the user, and the answers to what they did.

const dialog = document.getElementById("question");
const answer = document.getElementById("answer");
const [cancel, agree] = dialog.querySelectorAll("button");
const input = dialog.querySelector("input");
const BRIEF_MS = 5000;
let fading;

cancel.onclick = () => dialog.close();
answer.querySelector("button").onclick = () => answer.classList.remove("shown");

// Resolves to false if cancelled, else to true, or with `typed` to the text.
export function ask(question, yes, typed = false) {
  dialog.querySelector("p").textContent = question;
  agree.textContent = yes;
  input.hidden = input.disabled = !typed;
  input.value = dialog.returnValue = "";
  dialog.showModal(); // The focus goes to the text, or else to Cancel.
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" && (!typed || input.value.trim()));
  });
}

export function tell(text, { refused = false, brief = false } = {}) {
  clearTimeout(fading);
  answer.className = refused ? "shown refused" : "shown";
  answer.querySelector("p").textContent = text;
  if (brief) fading = setTimeout(() => answer.classList.remove("shown"), BRIEF_MS);
}
