import { Chat } from "./chat.js";
import { $, button, fill, h } from "./dom.js";
import { isPicture, onDrop, onPick } from "./files.js";
import { Shelf } from "./shelf.js";
import { opener, showPicture } from "./stage.js";

const DEMO_SUGGESTIONS = ["How much is the jacket?", "Add the hat to my cart", "What is under $50?"];

let shop = null;
let pressed = false;
const suggestions = () => (shop.demo ? DEMO_SUGGESTIONS : []);
const payLink = () =>
  shop.checkout?.link && h("a.button.primary", { href: shop.checkout.link, target: "_blank" }, "Pay at the shop");
const chat = new Chat({ path: "shop", onState: show, suggestions, after: payLink });
const shelf = new Shelf((id) => press("add", { id }));

async function press(action, fields) {
  if (chat.busy) return;
  pressed = true;
  await chat.run(action, fields);
  pressed = false;
}

function show(state) {
  const turned = shop && state.chat.turns.length !== shop.chat.turns.length;
  // The answer to a question on a size or a colour belongs to the press that led to it.
  const inPlace = pressed || Boolean(shop?.chat.choices.length);
  shop = state;
  chat.show(state.chat);
  $("view-title").textContent = state.demo ? "Demo shop" : state.own ? "Shop" : "Your shop";
  $("open-demo").hidden = state.demo || state.own;
  $("pick-catalogue").hidden = state.own;
  $("view").classList.toggle("photo", Boolean(state.picture));
  showPicture(state.picture, chat);
  shelf.show(state, inPlace);
  showCart(state.cart);
  if ("report" in state || state.demo) showReport(state.report);
  if (turned && state.checkout) dispatchEvent(new CustomEvent("deixis:checkout", { detail: state.checkout }));
}

function showCart({ lines, total }) {
  const focused = document.activeElement?.ariaLabel;
  const rows = lines.map(({ key, name, quantity, price }) => {
    const step = (sign, what, step) =>
      Object.assign(button(sign, () => press("change", { line: key, step }), ".quiet"), { ariaLabel: `${what}: ${name}` });
    return h(
      "li",
      {},
      h("span.name", { dir: "auto" }, name),
      h("span.steps", {}, step("−", "One fewer", "fewer"), h("span.quantity", {}, quantity), step("+", "One more", "more")),
      h("span", {}, price),
      step("×", "Remove", "all"),
    );
  });
  fill($("cart"), rows.length ? rows : h("li.empty", {}, "Nothing in it yet."));
  [...$("cart").querySelectorAll("button")].find((each) => each.ariaLabel === focused)?.focus();
  $("total").textContent = total;
  $("checkout").hidden = !rows.length;
}

function showReport(report) {
  $("report").hidden = !report;
  if (!report) return;
  const warnings = report.warnings.map((text) => h("strong", {}, `${text} `));
  const sections = Object.entries(report.sections).flatMap(([title, lines]) => [
    h("dt", {}, title),
    ...lines.map((line) => h("dd", { dir: "auto" }, line)),
  ]);
  fill($("report"), h("summary", {}, warnings, report.summary), h("dl", {}, sections));
}

const open = opener(chat, show);

const openPhoto = ([photo]) => open("open", { photo }, "Finding the objects in the photo…");
const openCatalogue = (catalogue) => open("open", { catalogue }, "Reading the catalogue…");

onPick($("pick-photo"), $("photo"), openPhoto);
onPick($("pick-catalogue"), $("catalogue"), openCatalogue);
onDrop($("view"), (files) => (files.every(isPicture) ? openPhoto : openCatalogue)(files));
$("checkout").onclick = () => press("checkout", {});
$("open-demo").onclick = $("restart").onclick = () => {
  const warning = shop?.own
    ? "This removes your photo, cart and conversation."
    : "This removes your photo, catalogue, cart and conversation, and opens the demo.";
  if (shop?.demo || confirm(warning)) open("restart", {}, "Starting again…");
};
open("open", {}, "Opening the shop…");
