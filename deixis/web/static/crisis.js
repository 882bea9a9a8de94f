import { Chat } from "./chat.js";
import { desk, operator, perform, reporting } from "./desk.js";
import * as dialogs from "./dialogs.js";
import { $, button, counted, h, tell, update } from "./dom.js";
import { onDrop, onPick } from "./files.js";
import { Queue } from "./queue.js";
import { view } from "./server.js";

const PULSE_MILLISECONDS = 1500;
const SUGGESTIONS = ["What is most urgent?", "Situation report", "Which posts report damage?", "Help"];
const ORDERS = { day: "Day first", month: "Month first", year: "Year first" };

let attachment = null;
let data = null;
let uploading = false;

const queue = new Queue(show);
const chat = new Chat({
  assistant: "crisis",
  query: { desk },
  fields: () => ({ name: operator(), image: attachment }),
  onState: (state) => chat.show(state),
  onSent: () => attach([null]),
  suggestions: () => SUGGESTIONS,
  after: ({ posts }) =>
    posts.length > 0 && button(`Show ${counted(posts.length, "post")} in the queue`, () => queue.pin(posts), ".suggestion"),
});

function show(latest) {
  const { total, shared, imports, job } = latest;
  // The greeting counts the posts, so it is fetched again when there are more.
  if (data && data.total !== total && !chat.busy && !chat.state?.turns.length) openChat();
  if (!data && desk === "demo" && !total && !job?.running) run("demo");
  data = latest;
  showJob(job);
  $("welcome").hidden = desk === "demo" || total > 0 || Boolean(job?.running);
  $("shared-desk").textContent = shared ? `Shared (${shared.toLocaleString("en")})` : "Shared";
  for (const id of ["report", "export", "learn"]) $(id).hidden = !total;
  $("uploads").hidden = !imports.length;
  $("clear").hidden = desk === "shared" || !total;
}

function showJob(job) {
  if (uploading) job = { running: true, text: "Uploading…" };
  const running = Boolean(job?.running);
  const unfinished = running ? [] : data.imports.filter(({ folder }) => folder);
  const waiting = !running && data.untriaged > 0;
  const said = [job?.text, waiting && `Not triaged: ${counted(data.untriaged, "post")}.`].filter(Boolean);
  $("job").hidden = !said.length && !unfinished.length;
  $("job").classList.toggle("failed", Boolean(job?.failed));
  $("job-text").textContent = said.join(" ");
  $("stop").hidden = $("progress").hidden = !running;
  $("resume").hidden = !waiting || unfinished.length > 0;
  $("pick-posts").disabled = $("learn").disabled = running;
  if (job?.total) Object.assign($("progress"), { max: job.total, value: job.done });
  else $("progress").removeAttribute("value");
  const problems = job && !uploading && data.imports[0]?.problems;
  tell($("job-problems"), problems ? counted(problems, "problem") : null);
  update($("unfinished"), unfinished.map(unfinishedRow));
}

function unfinishedRow({ id, files, stored, total, asks_date_order }) {
  const resume = (text, dates) => button(text, () => run("resume", { upload: id, dates }));
  const left = total === null ? "has not been read" : `has ${counted(total - stored, "post")} of ${total.toLocaleString("en")} left to store`;
  const row = h(
    "p",
    {},
    h("span", {}, asks_date_order ? `How does ${files} write its dates?` : `${files} ${left}.`),
    asks_date_order ? Object.entries(ORDERS).map(([dates, text]) => resume(text, dates)) : resume("Go on"),
    button("Discard", () => run("discard", { upload: id }), ".quiet"),
  );
  row.dataset.id = id;
  return row;
}

/** It never stops asking, so the page catches up by itself after an outage. */
async function pulse() {
  try {
    const { job, revision } = data ? await view("desk/pulse", { desk }) : {};
    const moved = !data || revision !== data.revision || job?.running !== data.job?.running;
    if (moved && !queue.isAimedAt) await queue.refresh();
    else if (job?.running) showJob(job);
    tell($("offline"), null);
  } catch (error) {
    tell($("offline"), `${error.message} What you see may be out of date.`);
  }
  setTimeout(pulse, data?.job?.running ? PULSE_MILLISECONDS / 2 : PULSE_MILLISECONDS);
}

function attach([file]) {
  attachment = file;
  $("attach").textContent = file?.name ?? "Picture";
  $("attach").ariaPressed = Boolean(file);
}

async function run(action, fields = {}) {
  uploading = Boolean(fields.files);
  if (uploading && data) showJob();
  await perform(action, fields);
  uploading = false;
  await queue.refresh().catch(() => {});
}

const add = (files) => run("add", { files });
onPick($("pick-posts"), $("posts"), add);
onPick($("pick-first"), $("posts"), add);
onDrop($("desk"), add);
onPick($("attach"), $("attachment"), attach);
$("attachment").oncancel = () => attach([null]);
for (const action of ["resume", "stop", "learn"]) $(action).onclick = () => run(action);
$("report").onclick = () => dialogs.report((ids) => queue.pin(ids));
$("export").onclick = () => dialogs.exports(queue.query);
$("uploads").onclick = $("job-problems").onclick = () => reporting(dialogs.uploads(data.imports));
$("clear").onclick = async () => {
  if (!confirm("Delete every post on this desk, with its labels and the conversation?")) return;
  if (await perform("clear")) location.assign("crisis");
};
for (const toggle of document.querySelectorAll("[aria-controls]")) {
  toggle.onclick = () => (toggle.ariaExpanded = !$(toggle.getAttribute("aria-controls")).classList.toggle("folded"));
}
$("restart").onclick = () => chat.run(null);
$("pick-posts").hidden = desk === "demo";

const openChat = () => reporting(chat.saved().then((state) => chat.show(state)));
openChat().then(() => (chat.busy = false));
pulse();
