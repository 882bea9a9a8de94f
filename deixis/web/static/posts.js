// Drawing one case with its posts, or one post of an author's timeline.

import { desk, showDialog, when } from "./desk.js";
import { button, capital, categoryName, counted, h, percent } from "./dom.js";
import { address } from "./server.js";

const THUMBNAILS = 3;
const FEW_COLUMNS = 3;
const FEW_POSTS = 3;

const picture = (post, number, size) => address("posts/picture", { desk, id: post.id, number, size });
const tag = (text, look = "") => h(`span.tag${look}`, { dir: "auto" }, text);

/** `on` has `categories`, and hears of clicks: `change`, `undo`, `assign`, `edit` and `author`. */
export function caseRow(item, on) {
  const [first, ...later] = item.posts.map((post) => postBlock(post, on, item));
  const folded = later.splice(0, Math.max(later.length - FEW_POSTS, 0));
  const unseen = item.size - item.posts.length;
  const summary = counted(folded.length + unseen, "more post") + (unseen ? `, of which the latest ${folded.length}` : "");
  const row = h(
    `li.case.${item.level}`,
    {},
    heading(item),
    first,
    folded.length > 0 && h("details.further", {}, h("summary", {}, summary), folded),
    later,
    handling(item, on),
  );
  row.dataset.id = item.id;
  row.classList.toggle("closed", ["done", "rejected"].includes(item.state));
  return row;
}

function heading({ level, state, assignee, needs, places }) {
  const placed = ({ name, lat, lon }) => h(lat === null ? "span.place.unplaced" : "span.place", { dir: "auto" }, name || `${lat}, ${lon}`);
  const parts = [
    level === "danger" && tag("Life at risk", ".danger"),
    state && tag(state === "assigned" ? `Assigned to ${assignee}` : capital(state), state === "new" ? ".doubt" : ".settled"),
    ...needs.map((need) => tag(categoryName(need))),
    ...places.map(placed),
  ].filter(Boolean);
  return parts.length > 0 && h("div.about", {}, parts);
}

function handling(item, on) {
  const set = (text, state) => button(text, () => on.change(item, item.id, { state }));
  const open = ["new", "assigned"].includes(item.state);
  const actions = [
    item.state === "new" && set("Take", "assigned"),
    open && [button("Assign", () => on.assign(item)), set("Done", "done"), set("Reject", "rejected")],
    item.state && item.state !== "new" && set(open ? "Unassign" : "Reopen", "new"),
    item.undoable && button("Undo", () => on.undo(item, item.undoable.number)),
  ].flat().filter(Boolean);
  const said = ({ who, time, what }) => `${who}, ${when(time)}: ${what}`;
  const [last, ...earlier] = item.changes.map(said).reverse();
  const log = earlier.length
    ? h("details.further", {}, h("summary", {}, last), earlier.map((text) => h("p", {}, text)))
    : last && h("p.further", {}, last);
  return [actions.length > 0 && h("div.actions", {}, actions), log];
}

/** Without its case, a post is only to be read. */
export function postBlock(post, on, item = null) {
  const about = [
    standing(post),
    post.author && button(post.author, () => on.author(post.author), ".author"),
    post.time && h("time", { dateTime: post.time }, when(post.time)),
    post.event && h("span", {}, post.event.replaceAll("_", " ")),
    post.language && post.language !== "en" && h("span", {}, post.language_name),
    h("span", { title: "The post's id" }, `[${post.id}]`),
  ];
  const text = h("p.text", { dir: "auto" }, post.text);
  const body = h("div.body", {}, text, h("div.about", {}, about.filter(Boolean)), further(post), item && labelling(post, item, on));
  return h("div.post", {}, body, thumbnails(post));
}

function further({ extra, feed }) {
  const columns = Object.entries(extra);
  const rows = columns.flatMap(([name, value]) => [h("dt", {}, name), h("dd", { dir: "auto" }, value)]);
  const summary = h("summary", {}, `More from ${feed || "its file"}`);
  return columns.length > 0 && h("details.further", { open: columns.length <= FEW_COLUMNS }, summary, h("dl", {}, rows));
}

function standing(post) {
  if (post.status === "unsure") return tag(post.category ? "Unsure" : "Not understood", ".doubt");
  if (post.source === "person") return tag("Reviewed", ".settled");
  if (post.source === "file") return tag("Label from file");
  return !post.category && tag("Not triaged");
}

function thumbnails(post) {
  const images = (count, size) =>
    Array.from({ length: count }, (_, at) => h("img", { src: picture(post, at, size), alt: "The post's picture", loading: "lazy" }));
  const enlarge = () =>
    showDialog(post.author || "Picture", h("div.padded", {}, images(post.pictures, "large"), h("p.text", { dir: "auto" }, post.text)));
  const shown = images(Math.min(post.pictures, THUMBNAILS), "small").map((image) => button(image, enlarge, ".thumbnail"));
  return shown.length > 0 && h("div.thumbnails", {}, shown);
}

/** Choosing a label saves nothing, as the arrow keys choose too. The button does. */
function labelling(post, item, on) {
  const chance = (name) => (name in post.probabilities ? ` · ${percent(post.probabilities[name])}` : "");
  const names = [...new Set([...on.categories, post.category].filter(Boolean))];
  const choice = h(
    "select",
    { ariaLabel: "Label", onchange: offer, onkeyup: ({ key }) => void (key === "Escape" && restore()) },
    !post.category && h("option", { value: "", disabled: true }, "Choose a label"),
    names.map((name) => h("option", { value: name }, categoryName(name) + chance(name))),
  );
  const save = button("", async () => (await on.change(item, post.id, { category: choice.value })) || restore());
  const cancel = button("Cancel", restore, ".quiet");

  function offer() {
    const changed = choice.value !== (post.category ?? "");
    save.textContent = changed ? "Save" : "Confirm";
    save.classList.toggle("primary", changed);
    save.hidden = !changed && !(post.status === "unsure" && post.category);
    cancel.hidden = !changed;
  }

  function restore() {
    choice.value = post.category ?? "";
    offer();
  }

  restore();
  return h("div.actions", {}, choice, save, cancel, button("Edit", () => on.edit(item, post), ".quiet"));
}
