import { Chat } from "./chat.js";
import { $, fill, h } from "./dom.js";
import { isPicture, onDrop, onPick } from "./files.js";
import { opener, showPicture } from "./stage.js";

const DEMO_SUGGESTIONS = ["How much is the jacket?", "Add the hat to my cart", "What is under $50?"];

let shop = null;
const suggestions = () => (shop.demo ? DEMO_SUGGESTIONS : []);
const chat = new Chat({ path: "shop", onState: show, suggestions });

function show(state) {
  shop = state;
  chat.show(state.chat);
  $("view-title").textContent = state.demo ? "Demo shop" : "Your shop";
  $("open-demo").hidden = state.demo;
  showPicture(state.picture, chat);
  showCart(state.cart);
}

function showCart({ lines, total }) {
  const rows = lines.map(({ name, quantity, price }) =>
    h("li", {}, h("span.quantity", {}, `${quantity} ×`), h("span.name", { dir: "auto" }, name), h("span", {}, price)),
  );
  fill($("cart"), rows.length ? rows : h("li.empty", {}, "Nothing in it yet."));
  $("total").textContent = total;
}

const open = opener(chat, show);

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
