// The state, frame by frame, and the watch over its age. feed.py is the other end.

import { drawCurve } from "./curves.js";
import { patch } from "./patch.js";

const live = document.getElementById("live");
const silentMs = 1000 * live.dataset.silentS;
const historyS = Number(live.dataset.historyS);
const [FROZEN_AFTER_MS, RETRY_MS, GIVE_UP_MS, DRAW_MS] = [150, 500, 4000, 90];

let [shown, points, drawnAt] = ["", [], 0];
let silence, cover, onChange;

// The panel's time of the frame on show, or null if that is none.
export let seen = null;

// `changed` is called when the page gains or loses the panel.
export function follow(changed) {
  onChange = changed;
  silence = setTimeout(lose, GIVE_UP_MS);
  document.onvisibilitychange = lose; // While a tablet sleeps, so may its clock.
  connect();
}

function connect() {
  const socket = new WebSocket(new URL("feed", location.href.replace(/^http/, "ws")));
  let askedAt;
  let patience = setTimeout(start, GIVE_UP_MS);
  function ask() {
    askedAt = performance.now();
    socket.send("next");
    clearTimeout(patience);
    patience = setTimeout(start, GIVE_UP_MS); // A cable that is pulled closes nothing.
  }
  function start() {
    clearTimeout(patience);
    socket.onclose = socket.onmessage = socket.onopen = null;
    socket.close();
    lose();
    setTimeout(connect, RETRY_MS);
  }
  socket.onclose = start;
  socket.onopen = () => {
    points = [];
    ask();
  };
  socket.onmessage = (message) => {
    const frame = JSON.parse(message.data);
    points = points.concat(frame.points).filter((point) => frame.time - point.time < historyS);
    const goodForMs = askedAt + silentMs - performance.now();
    ask();
    if (goodForMs > 0) show(frame, goodForMs);
  };
}

function show(frame, goodForMs) {
  fill(frame.html, frame.time);
  silence = setTimeout(lose, goodForMs);
  // The browser goes on with an animation even while scripts hang, so this one covers the page.
  const timing = { duration: goodForMs + FROZEN_AFTER_MS, easing: "step-end", fill: "forwards" };
  cover = document.getElementById("frozen").animate({ opacity: [0, 1] }, timing);
  if (performance.now() - drawnAt > DRAW_MS && !document.hidden) {
    drawnAt = performance.now();
    for (const canvas of live.querySelectorAll("canvas")) {
      drawCurve(canvas, points, frame.time, historyS);
    }
  }
}

function lose() {
  fill(document.getElementById("lost").innerHTML, null);
}

function fill(html, time) {
  if (html !== shown) patch(live, (shown = html));
  clearTimeout(silence);
  cover?.cancel();
  const changed = (seen === null) !== (time === null);
  seen = time;
  if (changed) onChange();
}
