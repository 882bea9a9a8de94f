// The queue: one page of cases, its filters, and keeping both in step with other people's work.

import { desk, erase, filters, operator, perform, reporting } from "./desk.js";
import * as dialogs from "./dialogs.js";
import { $, capital, h, update } from "./dom.js";
import { CaseMap } from "./map.js";
import { caseRow } from "./posts.js";
import { view } from "./server.js";

const MAX_PINNED = 200;
const AIMING_MILLISECONDS = 1200;
const ALL = {
  state: "Any state",
  need: "Any need",
  place: "Any place",
  language: "Any language",
  review: "All posts",
  category: "Any category",
  event: "Any event",
};

export class Queue {
  #pinned = [];
  /** Where each page so far began. A page begins after a case, so none is skipped when others go. */
  #starts = [];
  #shown = [];
  /** The cases that this person changed. They keep their places, so that a slip can be undone. */
  #held = new Set();
  #drawn = new Map();
  #latest = 0;
  #aimed = -Infinity;
  #map = new CaseMap((ids) => this.pin(ids));
  #on = {
    change: (item, id, fields) => this.#changing(item, perform("change", { id, seen: item.version, name: operator(), ...fields })),
    undo: (item, change) => this.#changing(item, perform("undo", { change, name: operator() })),
    erase: (post) => this.#changing(null, erase(post.id)),
    assign: (item) => dialogs.assign(item, this.#on),
    edit: (item, post) => dialogs.edit(item, post, this.#on),
    author: (author) => reporting(dialogs.timeline(author, this.#on)),
  };

  /** `onData` hears of each answer from the server. */
  constructor(onData) {
    this.onData = onData;
    $("queue").onpointermove = () => (this.#aimed = performance.now());
    $("unpin").onclick = () => this.pin([]);
    $("previous").onclick = () => this.#turn(this.#starts.slice(0, -1));
    $("filters").onsubmit = (event) => event.preventDefault();
    $("filters").oninput = ({ target }) => this.#filter(target.name, target.value);
    $("filters").elements.words.value = filters.words ?? "";
    $("toggle-map").onclick = () => this.#filter("map", filters.map ? "" : "1");
  }

  get query() {
    return this.#pinned.length ? { desk, id: this.#pinned } : { ...filters, desk };
  }

  /** Rows must not move under a pointer that is on its way to a button. */
  get isAimedAt() {
    return performance.now() - this.#aimed < AIMING_MILLISECONDS;
  }

  pin(ids) {
    this.#pinned = ids.slice(0, MAX_PINNED);
    $("desk").scrollIntoView({ block: "nearest" });
    this.#turn([]);
  }

  async refresh(refit = false) {
    const number = ++this.#latest;
    const data = await view("desk/queue", { ...this.query, ...this.#starts.at(-1), held: [...this.#held] });
    const markers = filters.map && data.total && (await view("desk/markers", { ...filters, desk }));
    if (number !== this.#latest) return;
    Object.assign(this.#on, { categories: data.categories, needs: data.needs });
    this.#showFilters(data);
    this.#showPage(data);
    $("map").hidden = !markers;
    if (markers) this.#map.show(markers, refit);
    this.onData(data);
  }

  #filter(name, value) {
    filters[name] = value;
    const kept = Object.entries(filters).filter(([, each]) => each);
    history.replaceState(null, "", kept.length ? `?${new URLSearchParams(kept)}` : location.pathname);
    this.#turn([], true);
  }

  #turn(starts, refit = false) {
    this.#starts = starts;
    this.#held.clear();
    $("queue").scrollTop = 0;
    reporting(this.refresh(refit));
  }

  async #changing(item, work) {
    if (item) this.#held.add(item.id);
    const saved = await work;
    // Also after a refusal, which means that someone else's change is there to be seen.
    await this.refresh().catch(() => {});
    return saved;
  }

  #showPage({ cases, held, matching, remaining, total }) {
    let page = cases;
    if (this.#held.size && !$("next").disabled) {
      // Unseen cases don't slip in at the bottom, where Next would pass them by.
      const others = this.#shown.filter(({ id }) => !this.#held.has(id));
      const lowest = Math.min(...this.#shown.map(({ rank, was }) => was ?? rank));
      page = cases.slice(0, cases.findLastIndex(({ id, rank }) => rank > lowest || others.some((each) => each.id === id)) + 1);
    }
    const rows = page.filter(({ id }) => !this.#held.has(id));
    this.#shown.forEach(({ id, rank, was }, at) => {
      if (this.#held.has(id) && held[id]?.id === id) rows.splice(at, 0, { ...held[id], was: was ?? rank });
    });
    this.#shown = rows;
    // A row that has not changed is kept, and with it the focus and a label that is being chosen.
    const keyed = rows.map((item) => [JSON.stringify(item), item]);
    this.#drawn = new Map(keyed.map(([key, item]) => [key, this.#drawn.get(key) ?? caseRow(item, this.#on)]));
    const none = total > 0 ? [h("li.empty", {}, matching ? "There are no more." : "Nothing fits these filters.")] : [];
    const focused = document.activeElement;
    const row = focused.closest(".case")?.dataset.id;
    update($("queue"), rows.length ? [...this.#drawn.values()] : none, (old, each) => old === each);
    const again = focused.isConnected ? focused : [...$("queue").children].find((each) => each.dataset.id === row)?.querySelector("select");
    if (row) again?.focus({ preventScroll: true });

    const before = matching - remaining;
    const range = page.length ? `${before + 1}–${before + page.length}` : "None";
    $("range").textContent = `${range} of ${matching.toLocaleString("en")}, most urgent first`;
    $("pager").hidden = !matching;
    $("previous").disabled = !this.#starts.length;
    $("next").disabled = page.length >= remaining;
    const last = page.at(-1);
    $("next").onclick = () => this.#turn(last ? [...this.#starts, { after: last.id, rank: last.rank }] : this.#starts);
  }

  #showFilters({ counts, total }) {
    $("filters").hidden = !total || this.#pinned.length > 0;
    $("pinned").hidden = !this.#pinned.length;
    $("toggle-map").ariaPressed = Boolean(filters.map);
    const active = Object.keys(ALL).filter((name) => filters[name]).length;
    $("toggle-filters").textContent = active ? `Filters (${active})` : "Filters";
    for (const [name, all] of Object.entries(ALL)) {
      const select = $("filters").elements[name];
      const chosen = filters[name] ?? "";
      const values = chosen && !counts[name].some(({ value }) => value === chosen) ? [...counts[name], { value: chosen, text: chosen, count: 0 }] : counts[name];
      const options = values.map(({ value, text, count }) => h("option", { value }, `${capital(text)} (${count})`));
      update(select, [h("option", { value: "" }, all), ...options]);
      Object.assign(select, { value: chosen, hidden: !values.length });
    }
  }
}
