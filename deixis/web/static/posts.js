// Drawing one post, in the queue or in an author's timeline.

import { button, categoryName, h, percent } from "./dom.js";

const TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
const THUMBNAILS = 3;
const FEW_COLUMNS = 3;

/** `desk` gives `categories` and `picture(post, at, size)`, and hears of clicks. */
export function postRow(post, desk) {
  const author = post.author && button(post.author, () => desk.onAuthor(post.author), ".author");
  const time = post.time && h("time", { dateTime: post.time }, `${TIME.format(new Date(post.time))} UTC`);
  const event = post.event && h("span", {}, post.event.replaceAll("_", " "));
  const about = [author, time, event, h("span", { title: "The post's id" }, `[${post.id}]`)].filter(Boolean);
  const row = h(
    "li.post",
    {},
    h(
      "div.body",
      {},
      h("div.about", {}, state(post), about),
      h("p.text", { dir: "auto" }, post.text),
      further(post),
      labelling(post, desk),
    ),
    thumbnails(post, desk),
  );
  row.dataset.id = post.id;
  row.classList.toggle("unsure", post.status === "unsure");
  return row;
}

function further({ extra, feed }) {
  const columns = Object.entries(extra);
  const rows = columns.flatMap(([name, value]) => [h("dt", {}, name), h("dd", { dir: "auto" }, value)]);
  const summary = h("summary", {}, `More from ${feed || "its file"}`);
  return columns.length > 0 && h("details.further", { open: columns.length <= FEW_COLUMNS }, summary, h("dl", {}, rows));
}

function state(post) {
  if (post.status === "unsure") return h("span.tag.doubt", {}, "Unsure");
  if (post.source === "person") return h("span.tag.settled", {}, "Reviewed");
  if (post.source === "file") return h("span.tag", {}, "Label from file");
  return !post.category && h("span.tag", {}, "Not triaged");
}

function thumbnails(post, desk) {
  const shown = Array.from({ length: Math.min(post.pictures, THUMBNAILS) }, (_, at) => {
    const image = h("img", { src: desk.picture(post, at, "small"), alt: "The post's picture", loading: "lazy" });
    return button(image, () => desk.onPictures(post), ".thumbnail");
  });
  return shown.length > 0 && h("div.thumbnails", {}, shown);
}

function labelling(post, desk) {
  const chance = (name) => (name in post.probabilities ? ` · ${percent(post.probabilities[name])}` : "");
  const names = [...new Set([...desk.categories, post.category].filter(Boolean))];
  const choice = h(
    "select",
    { ariaLabel: "Label", onchange: () => desk.onCorrect(post, choice.value) },
    !post.category && h("option", { value: "", disabled: true, selected: true }, "Choose a label"),
    names.map((name) =>
      h("option", { value: name, selected: name === post.category }, categoryName(name) + chance(name)),
    ),
  );
  const confirm = post.status === "unsure" && button("Confirm", () => desk.onCorrect(post, post.category));
  return h("div.labelling", {}, choice, confirm);
}
