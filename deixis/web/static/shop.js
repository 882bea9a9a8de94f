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
const chat = new Chat({ assistant: "shopping", onState: show, suggestions, after: payLink });
const shelf = new Shelf((id) => press("cart", { id }));

async function press(action, fields, method) {
  if (chat.busy) return;
  pressed = true;
  await chat.run(action, fields, { method });
  pressed = false;
}

function show(chatState) {
  const state = { ...chatState.shop, picture: chatState.picture, checkout: chatState.data?.checkout, chat: chatState };
  const turned = shop && state.chat.turns.length !== shop.chat.turns.length;
  // The answer to a question on a size or a colour belongs to the press that led to it.
  const inPlace = pressed || Boolean(shop?.chat.choices.length);
  shop = state;
  chat.show(state.chat);
  $("view-title").textContent = state.demo ? "Demo shop" : state.fixed ? "Shop" : "Your shop";
  $("open-demo").hidden = state.demo || state.fixed;
  $("pick-catalogue").hidden = state.fixed;
  $("view").classList.toggle("photo", Boolean(state.picture));
  showPicture(state.picture, chat);
  shelf.show(state, inPlace);
  showCart(state.cart);
  if (!turned) showReport(state.report);
  if (turned && state.checkout) dispatchEvent(new CustomEvent("deixis:checkout", { detail: state.checkout }));
}

function showCart({ lines, total }) {
  const focused = document.activeElement?.ariaLabel;
  const rows = lines.map(({ key, title: name, quantity, amount }) => {
    const step = (sign, what, by) =>
      Object.assign(button(sign, () => press("cart", { line: key, by }, "PATCH"), ".quiet"), { ariaLabel: `${what}: ${name}` });
    return h(
      "li",
      {},
      h("span.name", { dir: "auto" }, name),
      h("span.steps", {}, step("−", "One fewer", -1), h("span.quantity", {}, quantity), step("+", "One more", 1)),
      h("span", {}, amount),
      step("×", "Remove", null),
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

const openPhoto = ([image]) => open("sources", { image }, "Finding the objects in the photo…");
const openCatalogue = (catalogue) => open("sources", { catalogue }, "Reading the catalogue…");

onPick($("pick-photo"), $("photo"), openPhoto);
onPick($("pick-catalogue"), $("catalogue"), openCatalogue);
onDrop($("view"), (files) => (files.every(isPicture) ? openPhoto : openCatalogue)(files));
$("checkout").onclick = () => press("checkout", {});
$("open-demo").onclick = $("restart").onclick = () => {
  const warning = shop?.fixed
    ? "This removes your photo, cart and conversation."
    : "This removes your photo, catalogue, cart and conversation, and opens the demo.";
  if (shop?.demo || confirm(warning)) open(null, {}, "Starting again…");
};
open("sources", {}, "Opening the shop…");
