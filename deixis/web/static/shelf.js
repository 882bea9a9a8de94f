// The products as cards: those that the last reply is about, or else the whole catalogue.

import { $, button, counted, fill, h, tell } from "./dom.js";
import { address, view } from "./server.js";

export class Shelf {
  /** `onAdd` hears of the card whose button was pressed. */
  constructor(onAdd) {
    this.onAdd = onAdd;
    $("show-all").onclick = () => this.#showAll();
  }

  /** With `inPlace`, the cards stay as they are: the shopper has just pressed a button among them. */
  show({ edition, cards, picture }, inPlace) {
    const same = edition === this.edition;
    this.edition = edition;
    this.picture = picture?.key;
    $("shelf").hidden = !edition;
    if (!edition || (same && (inPlace || (!cards.length && this.all)))) return;
    if (!cards.length) return this.#showAll();
    this.all = null;
    this.#title("In the last reply", true);
    fill($("products"), cards.map((card) => this.#card(card))).scrollTo(0, 0);
  }

  #title(text, narrowed) {
    $("shelf-title").textContent = text;
    $("show-all").hidden = !narrowed;
  }

  async #showAll(start = 0) {
    const asked = (this.all = {});
    try {
      const { cards, total } = await view("conversations/shopping/products", { start });
      if (this.all !== asked) return;
      const end = start + cards.length;
      const more = end < total && h("li.more", {}, button("Show more", () => this.#showAll(end)));
      const shown = start ? [...$("products").querySelectorAll(".product")] : [];
      const { scrollLeft, scrollTop } = start ? $("products") : { scrollLeft: 0, scrollTop: 0 };
      fill($("products"), shown, cards.map((card) => this.#card(card)), more).scrollTo(scrollLeft, scrollTop);
      this.#title(counted(total, "product"), false);
    } catch (error) {
      tell($("view-problem"), error.message);
    }
  }

  #card({ id, name, price, was, options, sold_out, pictured }) {
    const src = address("conversations/shopping/thumbnail", { id, edition: this.edition, picture: this.picture });
    const picture = pictured && h("img", { alt: "", loading: "lazy", src, onerror: () => picture.remove() });
    const add = button(sold_out ? "Sold out" : "Add", () => this.onAdd(id));
    Object.assign(add, { disabled: sold_out, ariaLabel: `${add.textContent}: ${name}` });
    return h(
      "li.product",
      {},
      picture,
      h("h3", { dir: "auto", title: name }, name),
      options.map((text) => h("p.note", { dir: "auto", title: text }, text)),
      h("footer", {}, h("span", {}, h("strong", {}, price), " ", was ? h("s", { title: `Was ${was}` }, was) : null), add),
    );
  }
}
