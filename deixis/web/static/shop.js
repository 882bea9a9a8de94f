import { Chat } from "./chat.js";
import { $, capital, fill, h, tell } from "./dom.js";
import { isPicture, onDrop, onPick } from "./files.js";
import { act, address } from "./server.js";

const DEMO_SUGGESTIONS = ["How much is the jacket?", "Add the hat to my cart", "What is under $50?"];

let shop = null;
const suggestions = () => (shop.demo ? DEMO_SUGGESTIONS : []);
const chat = new Chat({ path: "shop", onState: show, suggestions });

function show(state) {
  shop = state;
  chat.show(state.chat);
  $("view-title").textContent = state.demo ? "Demo shop" : "Your shop";
  $("open-demo").hidden = state.demo;
  showPicture(state.picture, state.chat);
  showCart(state.cart);
}

function showPicture(picture, { referents, candidates }) {
  $("frame").hidden = !picture;
  $("no-picture").hidden = Boolean(picture);
  if (!picture) return;
  const source = address("shop/picture", { key: picture.key });
  if ($("picture").getAttribute("src") !== source) $("picture").src = source;
  $("frame").style.setProperty("--shape", picture.size[0] / picture.size[1]);
  const meant = referents.map(({ description, box }) => {
    const caption = referents.length <= 3 && h("span.caption", {}, capital(description));
    return [box, h("div.box.meant", { title: description }, caption)];
  });
  const asked = candidates.map(({ description, box }, at) => {
    const ariaLabel = `${at + 1}: ${description}`;
    const properties = { type: "button", title: description, ariaLabel, onclick: () => chat.pick(at + 1) };
    return [box, h("button.box.candidate", properties, h("span.number", {}, at + 1))];
  });
  // The smallest goes on top, so that each can be clicked.
  const drawn = [...meant, ...asked].filter(([box]) => box).sort(([a], [b]) => area(b) - area(a));
  fill($("boxes"), drawn.map(([box, element]) => placed(element, box, picture.size)));
}

const area = ([x0, y0, x1, y1]) => (x1 - x0) * (y1 - y0);

function placed(element, [x0, y0, x1, y1], [width, height]) {
  const margins = [y0 / height, 1 - x1 / width, 1 - y1 / height, x0 / width];
  element.style.inset = margins.map((share) => `${100 * Math.max(share, 0)}%`).join(" ");
  element.classList.toggle("low", margins[2] < 0.08);
  element.classList.toggle("right", margins[1] < margins[3]);
  return element;
}

function showCart({ lines, total }) {
  const rows = lines.map(({ name, quantity, price }) =>
    h("li", {}, h("span.quantity", {}, `${quantity} ×`), h("span.name", { dir: "auto" }, name), h("span", {}, price)),
  );
  fill($("cart"), rows.length ? rows : h("li.empty", {}, "Nothing in it yet."));
  $("total").textContent = total;
}

let opening = false;

async function open(action, fields, doing) {
  if (opening) return;
  tell($("view-problem"), null);
  tell($("opening"), doing);
  setOpening(true);
  try {
    await act(`shop/${action}`, fields, show);
    if (fields.photo || fields.catalogue) chat.greet();
  } catch (error) {
    tell($("view-problem"), error.message);
  } finally {
    tell($("opening"), null);
    setOpening(false);
  }
}

function setOpening(now) {
  opening = chat.busy = now;
  for (const each of $("view").querySelectorAll("header button")) each.disabled = now;
}

const openPhoto = ([photo]) => open("open", { photo }, "Finding the objects in the photo…");
const openCatalogue = (catalogue) => open("open", { catalogue }, "Reading the catalogue…");

onPick($("pick-photo"), $("photo"), openPhoto);
onPick($("pick-catalogue"), $("catalogue"), openCatalogue);
onDrop($("view"), (files) => (files.every(isPicture) ? openPhoto : openCatalogue)(files));
$("open-demo").onclick = $("restart").onclick = () => {
  const warning = "This removes your photo, catalogue, cart and conversation, and opens the demo.";
  if (shop?.demo || confirm(warning)) open("restart", {}, "Opening the demo…");
};
open("open", {}, "Opening the shop…");
