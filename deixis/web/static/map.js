// A map of cases. Unless tiles are configured, its background is the gazetteer's own towns.

import { $, button, counted, fill, h } from "./dom.js";
import { view } from "./server.js";

const TILE = 256;
const CLUSTER = 36;
const STEP = 80;
const MAX_ZOOM = 16;
const FIT_ZOOM = 11;
const LABELS = 60;
const LEVELS = ["danger", "request", "report"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
// Web Mercator, with the world from 0 to 1.
const project = (lat, lon) => [lon / 360 + 0.5, 0.5 - Math.atanh(Math.sin((clamp(lat, -85, 85) * Math.PI) / 180)) / (2 * Math.PI)];
const latitude = (y) => (Math.asin(Math.tanh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI;

export class CaseMap {
  #markers = [];
  #towns = [];
  #middle = [0.5, 0.5];
  #zoom = 1;
  #fitted = false;
  #asking = null;

  /** `onPick` hears of the ids of the cases under a marker. */
  constructor(onPick) {
    this.onPick = onPick;
    const map = $("map");
    for (const each of map.querySelectorAll(".zoom button")) each.onclick = () => this.#move(0, 0, Number(each.value));
    map.ondblclick = ({ target, offsetX, offsetY }) =>
      target.matches("canvas") && this.#move((offsetX - map.clientWidth / 2) / 2, (offsetY - map.clientHeight / 2) / 2, 1);
    map.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.#move(...ARROWS[event.key].map((each) => each * STEP));
    };
    const canvas = map.querySelector("canvas");
    canvas.onpointerdown = (last) => {
      canvas.setPointerCapture(last.pointerId);
      canvas.onpointermove = (event) => {
        this.#move(last.clientX - event.clientX, last.clientY - event.clientY);
        last = event;
      };
    };
    canvas.onlostpointercapture = () => (canvas.onpointermove = null);
    new ResizeObserver(() => map.hidden || this.#move(0, 0)).observe(map);
  }

  /** New cases leave the view where the person put it. `refit` moves it to hold them all. */
  show({ markers, unplaced }, refit) {
    this.#markers = markers.map((each) => ({ ...each, at: project(each.lat, each.lon) }));
    $("unplaced").textContent = unplaced ? `Not on the map: ${unplaced.toLocaleString("en")}.` : "";
    if (markers.length && (refit || !this.#fitted)) {
      const spans = [0, 1].map((axis) => this.#markers.map(({ at }) => at[axis])).map((all) => [Math.min(...all), Math.max(...all)]);
      const room = [$("map").clientWidth, $("map").clientHeight].map((side, axis) => (side - 2 * CLUSTER) / (spans[axis][1] - spans[axis][0]));
      this.#middle = spans.map(([low, high]) => (low + high) / 2);
      this.#zoom = clamp(Math.floor(Math.log2(Math.min(...room) / TILE)), 0, FIT_ZOOM);
      this.#fitted = true;
    }
    this.#move(0, 0);
  }

  get #scale() {
    return TILE * 2 ** this.#zoom;
  }

  #onScreen([x, y]) {
    return [(x - this.#middle[0]) * this.#scale + $("map").clientWidth / 2, (y - this.#middle[1]) * this.#scale + $("map").clientHeight / 2];
  }

  /** The corners of what is in view. */
  get #bounds() {
    const half = [$("map").clientWidth, $("map").clientHeight].map((side) => side / 2 / this.#scale);
    return [-1, 1].flatMap((sign) => this.#middle.map((middle, axis) => clamp(middle + sign * half[axis], 0, 1 - 1e-9)));
  }

  #move(right, down, closer = 0) {
    this.#middle = [right, down].map((by, axis) => clamp(this.#middle[axis] + by / this.#scale, 0, 1));
    this.#zoom = clamp(this.#zoom + closer, 0, MAX_ZOOM);
    this.#drawMarkers();
    if ($("map").dataset.tiles) return this.#drawTiles();
    this.#drawTowns();
    clearTimeout(this.#asking);
    const asking = (this.#asking = setTimeout(async () => {
      const [left, top, rightmost, bottom] = this.#bounds;
      const box = { west: (left - 0.5) * 360, east: (rightmost - 0.5) * 360, north: latitude(top), south: latitude(bottom) };
      // The page's own pulse says when the server is out of reach.
      const found = await view("desk/towns", box).catch(() => null);
      if (!found || asking !== this.#asking) return;
      this.#towns = found.map(({ name, lat, lon }) => ({ name, at: project(lat, lon) }));
      this.#drawTowns();
    }, 150));
  }

  #drawMarkers() {
    const clusters = Map.groupBy(this.#markers, ({ at }) => at.map((each) => Math.floor((each * this.#scale) / CLUSTER)).join());
    const markers = [...clusters.values()].reverse().flatMap((members) => {
      const [x, y] = this.#onScreen(members[0].at);
      if (x < 0 || y < 0 || x > $("map").clientWidth || y > $("map").clientHeight) return [];
      const level = LEVELS.find((name) => members.some((each) => each.level === name));
      const marker = button(members.length, () => this.onPick(members.map(({ id }) => id)), `.marker.${level}`);
      marker.title = marker.ariaLabel = `${members[0].name || "Here"}: ${counted(members.length, level === "report" ? "post" : "case")}`;
      Object.assign(marker.style, { left: `${x}px`, top: `${y}px` });
      return [marker];
    });
    fill($("map").querySelector(".markers"), markers);
  }

  #drawTiles() {
    const [left, top, right, bottom] = this.#bounds.map((each) => Math.floor(each * 2 ** this.#zoom));
    const holder = $("map").querySelector(".tiles");
    const tiles = [];
    for (let x = left; x <= right; x++) {
      for (let y = top; y <= bottom; y++) {
        const src = $("map").dataset.tiles.replace(/\{([xyz])\}/g, (_, name) => ({ x, y, z: this.#zoom })[name]);
        const tile = [...holder.children].find((each) => each.getAttribute("src") === src) ?? h("img", { referrerPolicy: "origin", src, alt: "" });
        const [across, down] = this.#onScreen([x, y].map((each) => each / 2 ** this.#zoom));
        Object.assign(tile.style, { left: `${Math.round(across)}px`, top: `${Math.round(down)}px` });
        tiles.push(tile);
      }
    }
    fill(holder, tiles);
  }

  #drawTowns() {
    const canvas = $("map").querySelector("canvas");
    Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { fillStyle: getComputedStyle(canvas).color, font: "11px sans-serif" });
    const written = [];
    for (const { name, at } of this.#towns) {
      const [x, y] = this.#onScreen(at);
      pen.globalAlpha = 0.35;
      pen.fillRect(x - 1.5, y - 1.5, 3, 3);
      if (written.length < LABELS && written.every(([a, b]) => Math.abs(a - x) > 100 || Math.abs(b - y) > 24)) {
        pen.globalAlpha = 1;
        pen.fillText(name, x + 15, y + 4);
        written.push([x, y]);
      }
    }
  }
}
