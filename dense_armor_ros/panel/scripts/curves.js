// Each joint's residual as a multiple of its alarm level, which changes with the motion.

const [INK, BAND, EDGE, ALARM, NOTE] = ["#1c2733", "#dcebf7", "#1f5fa8", "#b3202a", "#566575"];
const GAP_S = 0.5;
const TOP = 2; // A residual past this many alarm levels is cut off.

export function drawCurve(canvas, points, now, spanS) {
  const [width, height, joint] = [canvas.clientWidth, canvas.clientHeight, canvas.dataset.joint];
  if (!width) return;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";

  const known = points.filter((point) => Object.hasOwn(point.joints, joint));
  const residual = (point) => point.joints[joint][0];
  const level = (point) => point.joints[joint][1];
  const plotHeight = height - 16;
  const x = (point) => width * (1 - (now - point.time) / spanS);
  const y = (share) => (plotHeight / 2) * (1 - Math.max(-0.98, Math.min(0.98, share / TOP)));

  Object.assign(pen, { fillStyle: BAND, strokeStyle: EDGE, lineWidth: 0.6 });
  pen.fillRect(0, y(1), width, y(-1) - y(1));
  pen.strokeRect(-1, y(1), width + 2, y(-1) - y(1));
  for (const run of runsOf(known, () => true)) {
    pen.beginPath();
    for (const point of run) pen.lineTo(x(point), y(residual(point) / level(point)));
    Object.assign(pen, { strokeStyle: INK, lineWidth: 1.4, lineJoin: "round" });
    pen.stroke();
  }
  for (const run of runsOf(points, (point) => point.alarm)) {
    hatch(pen, x(run[0]) - 1, x(run.at(-1)) + 1, plotHeight);
  }

  const last = known.at(-1);
  const fresh = last && now - last.time < GAP_S;
  const figure = (value) => Number(value.toPrecision(2));
  const words = fresh ? `alarms at ±${figure(level(last))}` : "no alarm level yet";
  canvas.setAttribute("aria-label", fresh ? `${figure(residual(last))}, ${words}` : words);
  pen.fillStyle = NOTE;
  pen.fillText(`${spanS} s ago`, 0, height - 3);
  pen.textAlign = "right";
  pen.fillText(`now: ${words}`, width, height - 3);
}

// The unbroken stretches of the points that are wanted.
function runsOf(points, wanted) {
  const runs = [];
  points.forEach((point, i) => {
    if (!wanted(point)) return;
    const before = points[i - 1];
    if (!before || !wanted(before) || point.time - before.time > GAP_S) runs.push([]);
    runs.at(-1).push(point);
  });
  return runs;
}

function hatch(pen, left, right, height) {
  pen.save();
  pen.beginPath();
  pen.rect(left, 0, right - left, height);
  Object.assign(pen, { strokeStyle: ALARM, lineWidth: 1, globalAlpha: 0.5 });
  pen.stroke();
  pen.clip();
  pen.beginPath();
  for (let at = left - height; at < right; at += 8) {
    pen.moveTo(at, height);
    pen.lineTo(at + height, 0);
  }
  pen.stroke();
  pen.restore();
}
