// A click or a dragged box on the picture, which goes with the next message.

import { $ } from "./dom.js";

const LEAST_DRAG = 8;
const hint = $("message").placeholder;
let corners = null;
let start = null;

/** The fields that say where, in the picture's pixels. */
export const pointed = (picture) =>
  corners && picture ? { at: corners.map((share, at) => share * picture.size[at % 2]) } : {};

export function unpoint() {
  if (!corners) return;
  corners = start = null;
  $("pointer").hidden = true;
  $("message").placeholder = hint;
}

function follow({ clientX: x, clientY: y }) {
  const { left, top, width, height } = $("frame").getBoundingClientRect();
  const dragged = Math.min(Math.abs(x - start.x), Math.abs(y - start.y)) >= LEAST_DRAG;
  const ends = (from, to, edge, length) =>
    [from, dragged ? to : from].map((at) => Math.min(Math.max((at - edge) / length, 0), 1)).sort((a, b) => a - b);
  const [[x0, x1], [y0, y1]] = [ends(start.x, x, left, width), ends(start.y, y, top, height)];
  corners = [x0, y0, x1, y1];
  $("pointer").style.inset = [y0, 1 - x1, 1 - y1, x0].map((share) => `${100 * share}%`).join(" ");
  $("pointer").classList.toggle("dot", !dragged);
  $("pointer").hidden = false;
}

if ($("frame")) {
  $("frame").onpointerdown = (event) => {
    if (event.button || event.target.closest("button")) return;
    start = { x: event.clientX, y: event.clientY };
    $("frame").setPointerCapture(event.pointerId);
    follow(event);
  };
  $("frame").onpointermove = (event) => start && follow(event);
  $("frame").onpointerup = (event) => {
    if (!start) return;
    start = null;
    $("message").placeholder = "Ask about this";
    if (event.pointerType === "mouse") $("message").focus();
  };
  // Not on a click: the tap that places the mark would end as a click on it.
  $("frame").onpointercancel = $("pointer").onpointerdown = unpoint;
  $("pointer").onclick = (event) => event.detail || unpoint();
  addEventListener("keydown", ({ key }) => key === "Escape" && unpoint());
}
