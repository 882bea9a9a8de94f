import { Chat } from "./chat.js";
import { $, button, categoryName, counted, fill, h, tell, update } from "./dom.js";
import { onDrop, onPick } from "./files.js";
import { postRow } from "./posts.js";
import { act, address, view } from "./server.js";

const POLL_MILLISECONDS = 1000;
const DESKS = {
  own: "Only this browser sees these posts.",
  shared: "Everyone who opens this server sees these posts. They are the store of deixis memory.",
  demo: "These posts, their authors and their disasters are invented.",
};
const SUGGESTIONS = ["Summarise the posts", "Which posts report damage?", "Help"];

// The address holds the desk, the filters and the page, so a reload comes back to the same place.
const place = Object.fromEntries(new URLSearchParams(location.search));
const desk = Object.hasOwn(DESKS, place.desk) ? place.desk : "own";
let pinned = [];
let added = null;
let attachment = null;
let total = null;
let latest = 0;
let poll = null;
let drawn = new Map();

const chat = new Chat({
  path: "crisis",
  fields: () => ({ desk, picture: attachment }),
  onState(state) {
    chat.show(state.chat);
    refresh();
  },
  onSent: () => attach([null]),
  suggestions: () => SUGGESTIONS,
  after: ({ posts }) =>
    posts.length > 0 && button(`Show ${counted(posts.length, "post")} in the queue`, () => pin(posts), ".suggestion"),
});

const rows = {
  categories: [],
  picture: (post, number, size) => address("crisis/picture", { desk, id: post.id, number, size }),
  onAuthor: (author) => reporting(showTimeline(author)),
  onPictures(post) {
    const pictures = Array.from({ length: post.pictures }, (_, at) =>
      h("img", { src: rows.picture(post, at, "large"), alt: "The post's picture" }),
    );
    showDialog(post.author || "Picture", h("div.large", {}, pictures, h("p.text", { dir: "auto" }, post.text)));
  },
  async onCorrect({ id }, category) {
    const saved = ({ post }) => {
      drawn.clear();
      for (const row of document.querySelectorAll(".post")) {
        if (row.dataset.id === id) row.replaceWith(postRow(post, rows));
      }
    };
    // The post keeps its place until the next filter or page, so that a slip can be put right.
    const done = await reporting(act("crisis/correct", { desk, id, category }, saved));
    if (!done) drawn.clear();
    refresh({ keepRows: done });
  },
};

async function reporting(work) {
  tell($("desk-problem"), null);
  try {
    await work;
    return true;
  } catch (error) {
    tell($("desk-problem"), error.message);
    $("desk-problem").scrollIntoView({ block: "nearest" });
    return false;
  }
}

async function refresh({ keepRows = false } = {}) {
  clearTimeout(poll);
  const number = ++latest;
  const query = pinned.length ? { desk, id: pinned } : { ...place, desk };
  try {
    const queue = await view("crisis/queue", query);
    if (number !== latest) return;
    showQueue(queue, query, keepRows);
    if (queue.job?.running) {
      // Redrawing would close a list of labels that someone has open.
      const choosing = () => $("queue").querySelector("select:focus") !== null;
      poll = setTimeout(() => refresh({ keepRows: choosing() }), POLL_MILLISECONDS);
    }
    return queue;
  } catch (error) {
    tell($("desk-problem"), error.message);
  }
}

function showQueue(queue, query, keepRows) {
  rows.categories = queue.categories;
  showJob(queue.job, queue.untriaged);
  showFilters(queue);
  $("welcome").hidden = desk === "demo" || queue.total > 0 || Boolean(queue.job?.running);
  $("shared-desk").textContent = queue.shared ? `Shared (${queue.shared.toLocaleString("en")})` : "Shared";
  $("filters").hidden = !queue.total || pinned.length > 0;
  $("pinned").hidden = !pinned.length;
  $("export").hidden = $("pager").hidden = !queue.matching;
  $("export").href = address("crisis/export", query);
  $("clear").hidden = desk === "shared" || !queue.total;
  const last = queue.start + queue.posts.length;
  $("range").textContent = `${queue.start + 1}–${last} of ${counted(queue.matching, "post")}, unsure first`;
  $("previous").disabled = queue.page === 0;
  $("next").disabled = last >= queue.matching;
  $("previous").onclick = () => go({ page: queue.page - 1 });
  $("next").onclick = () => go({ page: queue.page + 1 });
  // The greeting counts the posts, so it is fetched again when there are more.
  if (total !== null && total !== queue.total && !chat.busy && !chat.state?.turns.length) openChat();
  total = queue.total;
  if (!keepRows) showRows(queue.posts);
}

/** A row that has not changed is kept, and with it its thumbnails and the focus. */
function showRows(posts) {
  const keyed = posts.map((post) => [JSON.stringify(post), post]);
  drawn = new Map(keyed.map(([key, post]) => [key, drawn.get(key) ?? postRow(post, rows)]));
  const none = total > 0 ? [h("li.empty", {}, "No post fits these filters.")] : [];
  update($("queue"), posts.length ? [...drawn.values()] : none, (old, row) => old === row);
}

function showFilters({ counts }) {
  const offer = (name, all, choices) => {
    const select = $("filters").elements[name];
    if (select === document.activeElement) return;
    const options = choices.map(([value, text, count]) => h("option", { value }, `${text} (${count})`));
    fill(select, h("option", { value: "" }, all), options).value = place[name] ?? "";
    select.hidden = !choices.length;
  };
  const named = (values) => Object.entries(values).map(([value, count]) => [value, categoryName(value), count]);
  offer("review", "All posts", named(counts.review));
  offer("category", "All categories", named(counts.category));
  offer("event", "All events", named(counts.event));
}

function showJob(job, untriaged) {
  const running = Boolean(job?.running);
  const waiting = !running && untriaged > 0;
  const said = [job?.text, waiting && `Not triaged: ${counted(untriaged, "post")}.`].filter(Boolean);
  $("job").hidden = !said.length;
  $("job").classList.toggle("failed", Boolean(job?.failed));
  $("job-text").textContent = said.join(" ");
  $("stop").hidden = $("progress").hidden = !running;
  $("dates").hidden = !(job?.asks_date_order && added);
  $("resume").hidden = !waiting;
  $("pick-posts").disabled = running;
  if (job?.total) Object.assign($("progress"), { max: job.total, value: job.done });
  else $("progress").removeAttribute("value");
  $("job-notes").hidden = !job?.problems;
  if (!job?.problems) return;
  $("job-notes").querySelector("summary").textContent = counted(job.problems, "problem");
  fill($("job-notes").querySelector("ul"), job.notes.map((note) => h("li", {}, note)));
}

async function showTimeline(author) {
  const { posts, total } = await view("crisis/timeline", { desk, author });
  const part = posts.length < total ? `the latest ${posts.length} of ` : "";
  const title = `${author}: ${part}${counted(total, "post")}, oldest first`;
  showDialog(title, h("ol.posts", {}, posts.map((post) => postRow(post, rows))));
}

function showDialog(title, content) {
  $("dialog-title").textContent = title;
  fill($("dialog-body"), content);
  if (!$("dialog").open) $("dialog").showModal();
}

function go(changes) {
  Object.assign(place, { page: 0 }, changes);
  const kept = Object.entries(place).filter(([, value]) => value);
  history.replaceState(null, "", kept.length ? `?${new URLSearchParams(kept)}` : location.pathname);
  $("queue").scrollTop = 0;
  refresh();
}

function pin(ids) {
  pinned = ids;
  $("desk").scrollIntoView({ block: "nearest" });
  refresh();
}

function attach([file]) {
  attachment = file;
  $("attach").textContent = file?.name ?? "Picture";
  $("attach").ariaPressed = Boolean(file);
}

async function run(action, fields = {}) {
  if (fields.files) showJob({ running: true, text: "Uploading…" });
  await reporting(act(`crisis/${action}`, { desk, ...fields }));
  await refresh();
}

function add(files, dates = null) {
  added = files;
  return run("add", { files, dates });
}

onPick($("pick-posts"), $("posts"), add);
onDrop($("desk"), add);
onPick($("attach"), $("attachment"), attach);
$("attachment").oncancel = () => attach([null]);
for (const each of $("dates").children) each.onclick = () => add(added, each.value);
$("resume").onclick = () => run("triage");
$("stop").onclick = () => run("stop");
$("clear").onclick = async () => {
  if (!confirm("Delete every post on this desk, with its labels and the conversation?")) return;
  if (await reporting(act("crisis/clear", { desk }))) location.assign("crisis");
};
$("restart").onclick = () => chat.restart();
$("unpin").onclick = () => pin([]);
$("close").onclick = () => $("dialog").close();
$("filters").onsubmit = (event) => event.preventDefault();
$("filters").oninput = ({ target }) => go({ [target.name]: target.value });
$("filters").elements.containing.value = place.containing ?? "";
$(`${desk}-desk`).ariaCurrent = "true";
$("audience").textContent = DESKS[desk];
$("pick-posts").hidden = desk === "demo";

const openChat = () => reporting(act("crisis/open", { desk }, (state) => chat.show(state.chat)));
openChat().then(() => (chat.busy = false));
const first = await refresh();
if (desk === "demo" && first?.total === 0 && !first.job?.running) run("demo");
