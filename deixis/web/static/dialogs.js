// The crisis page's dialogs.

import { desk, filters, operator, reporting, showDialog, when } from "./desk.js";
import { $, button, categoryName, counted, fill, h } from "./dom.js";
import { postBlock } from "./posts.js";
import { address, view } from "./server.js";

const SHOWN_PROBLEMS = 100;
const HOUR = 3_600_000;
const PERIODS = { "The last 24 hours": 24, "The last 7 days": 168, Everything: 0 };

const box = (text, checked) => h("label", {}, h("input", { type: "checkbox", checked }), text);
const field = (text, properties) => h("label.field", {}, text, h("input", properties));

/** A form that closes its dialog once `save` says that it went well. */
function form(save, ...content) {
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await save()) $("dialog").close();
  };
  return h("form.padded", { onsubmit }, ...content);
}

export function assign(item, on) {
  const name = field("Person or team", { value: item.assignee || operator(), required: true, maxLength: 100 });
  const save = () => on.change(item, item.id, { state: "assigned", assignee: name.control.value });
  showDialog(`Assign [${item.id}]`, form(save, name, h("div.buttons", {}, h("button.primary", {}, "Assign"))));
  name.control.select();
}

export function edit(item, post, on) {
  const request = box("Asks for help", Boolean(post.request));
  const urgent = box("A life is at risk", post.urgent);
  urgent.onchange = () => (request.control.checked ||= urgent.control.checked);
  request.onchange = () => (urgent.control.checked &&= request.control.checked);
  const needs = on.needs.map((need) => [need, box(categoryName(need), Boolean(post.needs?.includes(need)))]);
  const named = (post.places ?? []).map(({ name, lat, lon }) => name || `${lat}, ${lon}`).join(", ");
  const place = field("Place: names, or latitude and longitude", { value: named, maxLength: 500 });
  const apart = post.id !== item.id && box("It is a case of its own", false);
  const save = () =>
    on.change(item, post.id, {
      request: request.control.checked,
      urgent: urgent.control.checked,
      needs: needs.filter(([, each]) => each.control.checked).map(([need]) => need),
      place: place.control.value === named ? null : place.control.value,
      apart: apart && apart.control.checked,
    });
  const erase = async () => {
    if (confirm("Erase this post for good? That cannot be undone.") && (await on.erase(post))) $("dialog").close();
  };
  showDialog(
    `Edit [${post.id}]`,
    form(
      save,
      h("p.text", { dir: "auto" }, post.text),
      h("div.boxes", {}, request, urgent, apart),
      h("fieldset.boxes", {}, h("legend", {}, "Needs"), needs.map(([, each]) => each)),
      place,
      h("div.buttons", {}, h("button.primary", {}, "Save"), button("Erase the post", erase)),
    ),
  );
}

export async function timeline(author, on) {
  const { posts, total } = await view("posts", { desk, author });
  const part = posts.length < total ? `the latest ${posts.length} of ` : "";
  const rows = posts.reverse().map((post) => h("li", {}, postBlock(post, on)));
  showDialog(`${author}: ${part}${counted(total, "post")}, oldest first`, h("ol.posts", {}, rows));
}

export function report(pin) {
  const [since, before] = ["From (UTC)", "To (UTC)"].map((text) => field(text, { type: "datetime-local", onchange: write }));
  const text = h("article.text");
  const save = h("a.button", { download: "situation-report.txt" }, "Save as text");
  let latest = 0;

  async function write() {
    const number = ++latest;
    const query = { desk, event: filters.event, since: since.control.value, before: before.control.value };
    await reporting(
      view("desk/report", query).then((report) => {
        if (number !== latest) return;
        const cited = (id) => button(`[${id}]`, () => ($("dialog").close(), pin([id])), ".author");
        fill(text, report.split(/\[([^\[\]]+)\]/).map((piece, at) => (at % 2 ? cited(piece) : piece)));
        URL.revokeObjectURL(save.href);
        save.href = URL.createObjectURL(new Blob([report], { type: "text/plain;charset=utf-8" }));
      }),
    );
  }

  const periods = Object.entries(PERIODS).map(([name, hours]) =>
    button(name, () => {
      since.control.value = hours ? new Date(Date.now() - hours * HOUR).toISOString().slice(0, 16) : "";
      before.control.value = "";
      write();
    }),
  );
  showDialog("Situation report", h("div.padded", {}, h("div.buttons", {}, periods, save), h("div.buttons", {}, since, before), text));
  periods[0].click();
}

export function exports(query) {
  const phones = box("Leave phone numbers unmasked", false);
  const links = h("div.buttons");
  phones.onchange = () => {
    const link = ([format, name]) =>
      h("a.button", { download: "", href: address("posts/export", { ...query, format, phones: phones.control.checked }) }, name);
    fill(links, Object.entries({ xlsx: "Excel", geojson: "GeoJSON", csv: "CSV" }).map(link));
  };
  phones.onchange();
  const note = "All that passes the filters. Take Excel for a spreadsheet, which would round the long ids in a CSV file.";
  showDialog("Export", h("div.padded", {}, h("p.note", {}, note), h("div.boxes", {}, phones), links));
}

export async function uploads(imports) {
  const rows = imports.map(async ({ id, files, time, stored, total, problems }) => {
    const listed = problems ? await view("desk/problems", { desk, upload: id }) : [];
    const href = URL.createObjectURL(new Blob([listed.join("\n")], { type: "text/plain;charset=utf-8" }));
    const all = h("a", { download: "problems.txt", href }, `Download all ${listed.length.toLocaleString("en")}`);
    const count = total === null ? "" : `: ${stored.toLocaleString("en")} of ${counted(total, "post")} stored`;
    return h(
      "li",
      {},
      h("p", {}, h("strong", {}, files), `, ${when(time)}${count}.`),
      listed.length > 0 && h("ul.further", {}, listed.slice(0, SHOWN_PROBLEMS).map((problem) => h("li", {}, problem))),
      listed.length > SHOWN_PROBLEMS && h("p", {}, `Those are the first ${SHOWN_PROBLEMS} problems. `, all),
    );
  });
  showDialog("Uploads", h("ol.posts", {}, await Promise.all(rows)));
}
