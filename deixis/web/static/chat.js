// The conversation panel. The server holds the conversation, and this draws whatever it sends.

import { $, button, capital, fill, h, tell } from "./dom.js";
import { act } from "./server.js";

const bubble = (who, text) => h(`p.bubble.${who}`, { dir: "auto" }, text);

export class Chat {
  /**
   * `path` is the page's API, `fields()` adds to each request, and `onState` hears each new state.
   * `suggestions()` are offered in an empty conversation, and `after(chat)` follows the last reply.
   */
  constructor({ path, fields = () => ({}), onState, onSent, suggestions, after }) {
    Object.assign(this, { path, fields, onState, onSent, suggestions, after });
    this.busy = true;
    $("composer").onsubmit = (event) => {
      event.preventDefault();
      if ($("message").value.trim()) this.#sendTyped();
    };
  }

  get busy() {
    return $("send").disabled;
  }

  set busy(busy) {
    $("send").disabled = $("restart").disabled = busy;
  }

  show(chat) {
    this.state = chat;
    const offered = chat.turns.length ? [] : this.suggestions();
    fill(
      $("turns"),
      !chat.turns.length && bubble("assistant", chat.greeting),
      chat.turns.flatMap((turn) => [bubble("user", turn.user), bubble("assistant", turn.reply)]),
      h(
        "div.offers",
        {},
        this.#options(chat),
        offered.map((text) => button(text, () => this.say(text), ".suggestion")),
        this.after?.(chat),
      ),
    );
    this.#scroll();
  }

  /** Say what the assistant sees now, in a conversation that is already under way. */
  greet() {
    if (this.state.turns.length) $("turns").append(bubble("assistant", this.state.greeting));
    this.#scroll();
  }

  restart() {
    return this.#run("restart", {});
  }

  pick(number) {
    return this.say(String(number), { question: this.state.question });
  }

  async say(message, more = {}) {
    if (this.busy) return;
    const growing = h("p.bubble.assistant.pending", { dir: "auto" });
    $("turns").querySelector(".offers")?.remove();
    $("turns").append(bubble("user", message), growing);
    this.#scroll();
    return this.#run("say", { message, ...more }, (reply) => {
      growing.textContent = reply;
      this.#scroll();
    });
  }

  async #sendTyped() {
    if (this.busy) return;
    const message = $("message").value;
    $("message").value = "";
    if (!(await this.say(message))) $("message").value ||= message;
  }

  async #run(action, fields, onReply) {
    this.busy = true;
    tell($("chat-problem"), null);
    try {
      await act(`${this.path}/${action}`, { ...this.fields(), ...fields }, (event) =>
        event.chat ? this.onState(event) : onReply(event.reply),
      );
      this.onSent?.();
      return true;
    } catch (error) {
      tell($("chat-problem"), error.message);
      if (this.state) this.show(this.state);
      return false;
    } finally {
      this.busy = false;
    }
  }

  #options({ candidates, turns }) {
    // A question that lists its options by number needs only the numbers to click.
    const listed = turns.at(-1)?.reply.match(/^\d+\. /gm)?.length;
    const options = candidates.slice(0, listed).map(({ description }, at) => {
      const words = h(listed ? "span.unseen" : "span", { dir: "auto" }, capital(description));
      return button([h("span.number", {}, at + 1), words], () => this.pick(at + 1), ".option");
    });
    return listed && options.length ? h("div.numbers.buttons", {}, options) : options;
  }

  #scroll() {
    $("turns").scrollTop = $("turns").scrollHeight;
  }
}
