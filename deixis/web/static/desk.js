// What every part of the crisis page shares: which desk is open, who works at it, and its dialog.

import { $, fill, tell } from "./dom.js";
import { act } from "./server.js";

const AUDIENCES = {
  own: "Only this browser sees these posts.",
  shared: "Everyone on this server sees these posts.",
  demo: "These posts and their authors are invented.",
};
const TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

// The address holds the desk and the filters, so a reload comes back to the same view.
export const filters = Object.fromEntries(new URLSearchParams(location.search));
export const desk = Object.hasOwn(AUDIENCES, filters.desk) ? filters.desk : "own";
export const operator = () => $("name").value;
export const when = (time) => `${TIME.format(new Date(time))} UTC`;

/** Wait for some work, and say whether it went well. A failure is shown where the person looks. */
export async function reporting(work) {
  const place = $($("dialog").open ? "dialog-problem" : "desk-problem");
  tell(place, null);
  try {
    await work;
    return true;
  } catch (error) {
    tell(place, error.message);
    place.scrollIntoView({ block: "nearest" });
    return false;
  }
}

export const perform = (action, fields) => reporting(act(`desk/${action}`, fields, { query: { desk } }));
export const erase = (id) => reporting(act("posts", {}, { method: "DELETE", query: { desk, id } }));

export function showDialog(title, ...content) {
  $("dialog-title").textContent = title;
  tell($("dialog-problem"), null);
  fill($("dialog-body"), ...content);
  if (!$("dialog").open) $("dialog").showModal();
}

$("close").onclick = () => $("dialog").close();
$("name").value ||= localStorage.getItem("name") ?? "";
$("name").oninput = () => localStorage.setItem("name", operator());
$(`${desk}-desk`).ariaCurrent = "true";
$("audience").textContent = AUDIENCES[desk];
