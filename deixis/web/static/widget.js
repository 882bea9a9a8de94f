// The shopping assistant on a shop's own page: <script src="https://SERVER/widget.js" async></script>

(async (script) => {
  const at = (path) => new URL(path, script.src).href;
  const [{ button, capital, fill, h, tell }, { send, valueOf }] = await Promise.all(
    ["dom", "requests"].map((name) => import(at(`static/${name}.js`))),
  );
  const unreachable = "The assistant cannot be reached. Try again in a moment.";
  const STORED = `deixis ${at(".")}`;
  const CARDS = 8;
  let [token, state, busy, failed] = [null, null, false, {}];

  // The token is kept by the shop's own origin, so no third-party cookie is needed.
  async function authorised() {
    try {
      token ??= localStorage.getItem(STORED);
    } catch {} // Where storage is blocked, a conversation lasts as long as its page.
    token ??= (await (await send(at("v1/shoppers"), { method: "POST", unreachable })).json()).token;
    try {
      localStorage.setItem(STORED, token);
    } catch {}
    return { authorization: `Bearer ${token}` };
  }

  const request = async (path, method, fields, more) =>
    send(at(`v1/conversations/shopping${path}`), { method, fields, unreachable, headers: { ...(await authorised()), ...more } });

  /** The script's `data-product`, or else the SKU that the page gives search engines. */
  function viewing() {
    const listed = [...document.querySelectorAll('script[type="application/ld+json"]')].flatMap(({ textContent }) => {
      try {
        return [JSON.parse(textContent)].flat().flatMap((each) => each["@graph"] ?? each);
      } catch {
        return [];
      }
    });
    const [product, other] = listed.filter((each) => each["@type"] === "Product");
    return String(script.dataset.product ?? ((!other && product?.sku) || ""));
  }

  const bubble = (who, text) => h(`p.bubble.${who}`, { dir: "auto" }, text);
  const turns = h("div.turns", { role: "log", tabIndex: 0, ariaLabel: "Messages" });
  const problem = h("p.problem", { role: "alert", hidden: true });
  const footer = h("div.cart", { hidden: true });
  const input = h("input", { ariaLabel: "Message", placeholder: "Ask, or add", maxLength: 4000, autocomplete: "off" });
  const photo = h("input", { type: "file", accept: "image/*,.heic", hidden: true });
  const form = h("form", {}, button("Photo", () => photo.click()), photo, input, h("button.primary", {}, "Send"));
  const title = script.dataset.title ?? "Ask the shop";
  const header = h("header", {}, h("strong", {}, title), Object.assign(button("×", () => toggle(false)), { ariaLabel: "Close" }));
  const panel = h("section", { role: "dialog", ariaLabel: title, hidden: true }, header, turns, problem, footer, form);
  const launcher = button(title, () => toggle(true), ".launcher.primary");

  function toggle(open) {
    [panel.hidden, launcher.hidden] = [!open, open];
    (open ? input : launcher).focus();
    if (open) run("", "GET");
  }

  /** A request that failed is sent again under the same key, in case it did get through. */
  async function run(path, method, fields, said) {
    if (busy) return false;
    busy = true;
    tell(problem, null);
    const growing = bubble("assistant", "…");
    turns.append(...(said ? [bubble("user", said)] : []), growing);
    turns.scrollTop = turns.scrollHeight;
    const asked = JSON.stringify([path, fields]);
    const key = failed.asked === asked ? failed.key : crypto.getRandomValues(new Uint32Array(4)).join("-");
    const before = state;
    try {
      const response = await request(path, method, fields, { "idempotency-key": key, accept: "application/x-ndjson" });
      state = await valueOf(response, ({ reply }) => fill(growing, reply), unreachable);
      if (method !== "GET") failed = {};
    } catch (error) {
      failed = { asked, key };
      tell(problem, error.message);
    }
    busy = false;
    show();
    if (state === before) return false;
    const tellHost = (name, detail) => dispatchEvent(new CustomEvent(`deixis:${name}`, { detail }));
    if (method !== "GET" && JSON.stringify(state.shop.cart) !== JSON.stringify(before?.shop.cart)) tellHost("cart", state.shop.cart);
    if (method !== "GET" && state.data?.checkout) tellHost("checkout", state.data.checkout);
    return true;
  }

  const say = (message, more) => run("/messages", "POST", { message, viewing: viewing(), ...more }, message);

  function card({ id, name, price, sold_out, pictured }) {
    const picture = pictured && h("img", { alt: "", hidden: true, onload: () => (URL.revokeObjectURL(picture.src), (picture.hidden = false)) });
    if (picture) {
      request(`/thumbnail?${new URLSearchParams({ id })}`)
        .then(async (response) => (picture.src = URL.createObjectURL(await response.blob())))
        .catch(() => {});
    }
    const add = button(sold_out ? "Sold out" : "Add", () => run("/cart", "POST", { id }));
    Object.assign(add, { disabled: sold_out, ariaLabel: `${add.textContent}: ${name}` });
    return h("li", {}, picture, h("span", { dir: "auto" }, name), h("strong", {}, price), add);
  }

  function show() {
    if (!state) return fill(turns);
    const { greeting, choices, candidates, question, data, shop } = state;
    const offered = choices.length ? choices.map((text) => [text, text]) : candidates.slice(0, CARDS).map(({ label }, n) => [capital(label), `${n + 1}`]);
    fill(
      turns,
      bubble("assistant", greeting),
      state.turns.flatMap(({ user, reply }) => [bubble("user", user), bubble("assistant", reply)]),
      h("div.offers", {}, offered.map(([text, answer]) => button(text, () => say(answer, { question })))),
      !state.asks && h("ul", {}, shop.cards.slice(0, CARDS).map(card)),
      data?.checkout?.link && h("a.primary", { href: data.checkout.link }, "Pay at the shop"),
    );
    const count = shop.cart.lines.reduce((sum, line) => sum + line.quantity, 0);
    footer.hidden = !count;
    fill(footer, h("span", {}, `Cart (${count}) ${shop.cart.total}`), button("Check out", () => run("/checkout", "POST")));
    turns.scrollTop = turns.scrollHeight;
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    const message = input.value.trim();
    if (!message || busy) return;
    input.value = "";
    if (!(await say(message))) input.value ||= message;
  };
  photo.onchange = async () => {
    await say(input.value.trim() || "Do you have something like this?", { image: photo.files[0], viewing: "" });
    photo.value = input.value = "";
  };
  // The host's own shortcuts must not fire on what is typed here.
  panel.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Escape") toggle(false);
  };

  const host = h("div", { id: "deixis-widget", hidden: true });
  const styles = h("link", { rel: "stylesheet", href: at("static/widget.css"), onload: () => (host.hidden = false) });
  host.attachShadow({ mode: "open" }).append(styles, launcher, panel);
  if (!document.body) await new Promise((ready) => addEventListener("DOMContentLoaded", ready));
  document.body.append(host);
})(document.currentScript);
