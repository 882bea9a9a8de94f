// The conversation panel. The server holds the conversation, and this draws whatever it sends.

import { $, button, capital, fill, h, tell, update } from "./dom.js";
import { pointed, unpoint } from "./pointing.js";
import { act, view } from "./server.js";

const lines = (text) => text.split("\n").map((line) => h("p", { dir: "auto" }, line));
const bubble = (who, text) => h(`div.bubble.${who}`, {}, lines(text));

export class Chat {
  /**
   * `assistant` names the conversation, `query` its desk, `fields()` adds to each message,
   * and `onState` hears each new state.
   * `suggestions()` are offered in an empty conversation, and `after(chat)` follows the last reply.
   */
  constructor({ assistant, query, fields = () => ({}), onState, onSent, suggestions, after }) {
    const path = `conversations/${assistant}`;
    Object.assign(this, { path, query, fields, onState, onSent, suggestions, after });
    this.busy = true;
    this.tabs = new BroadcastChannel(path);
    this.tabs.onmessage = () => this.#catchUp();
    new ResizeObserver(() => this.#scroll()).observe($("turns"));
    $("composer").onsubmit = (event) => {
      event.preventDefault();
      if ($("message").value.trim()) this.#sendTyped();
    };
    $("message").oninput = () => this.hold(false);
    $("message").onkeydown = ({ key, isComposing, target }) => {
      if (key === "Enter" && !isComposing && this.busy) this.hold(Boolean(target.value.trim()));
    };
  }

  get busy() {
    return $("send").disabled;
  }

  set busy(busy) {
    $("send").disabled = $("restart").disabled = busy;
    if (!busy && this.held) setTimeout(() => $("composer").requestSubmit());
    if (!busy) this.hold(false);
  }

  /** A message that is entered early, as while a photo is described, goes once the page is free. */
  hold(held) {
    this.held = held;
    $("send").textContent = held ? "Waiting…" : "Send";
  }

  show(chat) {
    this.state = chat;
    const offered = chat.turns.length ? [] : this.suggestions();
    const said = chat.turns.flatMap((turn) => [bubble("user", turn.user), bubble("assistant", turn.reply)]);
    // Earlier messages stay in place, so that a screen reader announces only the new ones.
    $("turns").querySelector(".offers")?.remove();
    update($("turns"), said.length ? said : [bubble("assistant", chat.greeting)]);
    const suggested = offered.map((text) => button(text, () => this.say(text), ".suggestion"));
    $("turns").append(h("div.offers", {}, this.#options(chat), suggested, this.after?.(chat)));
    this.#scroll();
  }

  /** Say what the assistant sees now, in a conversation that is already under way. */
  greet() {
    if (this.state.turns.length) $("turns").append(bubble("assistant", this.state.greeting));
    this.#scroll();
  }

  /** Change the conversation, and give its new state. With no `action` it starts again. */
  async request(action, fields, options = {}) {
    if (action) return act(`${this.path}/${action}`, fields, { query: this.query, ...options });
    await act(this.path, {}, { query: this.query, method: "DELETE" });
    return this.saved();
  }

  saved() {
    return view(this.path, this.query);
  }

  pick(answer) {
    return this.say(String(answer), { question: this.state.question });
  }

  async say(message, more = {}) {
    if (this.busy) return;
    const growing = h("div.bubble.assistant.pending");
    $("turns").querySelector(".offers")?.remove();
    $("turns").append(bubble("user", message), growing);
    this.#scroll();
    const onLine = ({ reply }) => {
      fill(growing, lines(reply));
      this.#scroll();
    };
    return this.run("messages", { message, ...this.fields(), ...more }, { onLine });
  }

  async #sendTyped() {
    if (this.busy) return;
    const message = $("message").value;
    $("message").value = "";
    if (await this.say(message, pointed(this.state?.picture))) unpoint();
    else $("message").value ||= message;
  }

  /** Run one of the page's actions, and say whether it worked. */
  async run(action, fields = {}, options = {}) {
    this.busy = true;
    tell($("chat-problem"), null);
    try {
      this.onState(await this.request(action, fields, options));
      this.onSent?.();
      this.tabs.postMessage(null);
      return true;
    } catch (error) {
      this.hold(false);
      tell($("chat-problem"), error.message);
      if (this.state) this.show(this.state);
      if (fields.question) await this.#load();
      return false;
    } finally {
      this.busy = false;
    }
  }

  /** Another tab has moved the conversation on, and so closed any question that this one shows. */
  #catchUp() {
    if (!this.busy) this.#load();
  }

  #load() {
    return this.saved().then(this.onState).catch(() => {});
  }

  #options({ candidates, choices, turns }) {
    if (choices.length) {
      const words = (text) => h("span", { dir: "auto" }, text);
      return h("div.choices.buttons", {}, choices.map((text) => button(words(text), () => this.pick(text), ".option")));
    }
    // A question that lists its options by number needs only the numbers to click.
    const listed = turns.at(-1)?.reply.match(/^\d+\. /gm)?.length;
    const options = candidates.slice(0, listed).map(({ label }, at) => {
      const words = h(listed ? "span.unseen" : "span", { dir: "auto" }, capital(label));
      return button([h("span.number", {}, at + 1), words], () => this.pick(at + 1), ".option");
    });
    return listed && options.length ? h("div.numbers.buttons", {}, options) : options;
  }

  /** To the end, or to the last message if its reply is too long to show and asks nothing. */
  #scroll() {
    const last = [...$("turns").querySelectorAll(".bubble.user")].at(-1);
    const asks = $("turns").querySelector(".option");
    $("turns").scrollTop = last && !asks ? last.offsetTop + Math.max(last.offsetHeight - 80, -8) : $("turns").scrollHeight;
  }
}
