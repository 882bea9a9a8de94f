import { $, categoryName, fill, h, percent } from "./dom.js";
import { onDrop } from "./files.js";
import { act, file } from "./server.js";

const STEPS = { score: "Score", eliminate: "Eliminate", repredict: "Score again" };
const EXAMPLES = {
  question: { pictured: true, question: "What colour is the hat?", options: "red\nyellow\nbrown\nblue" },
  perturb: { text: "The bridge on Route 9 has collapsed and the road is flooded.", kind: "dilution" },
};

function bar(probability, look = "") {
  const length = h("span.length");
  length.style.width = `${probability * 100}%`;
  return h(`div.bar${look}`, {}, h("span.track", {}, length), h("span.value", {}, percent(probability)));
}

function table(headings, rows) {
  const head = h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)));
  return h("div.scrolls", {}, h("table", {}, h("thead", {}, head), h("tbody", {}, rows)));
}

function steps({ candidates, trace, index }) {
  const rows = candidates.map(({ text, eliminated }, at) => {
    const cells = trace.map((step, number) => {
      if (trace[number - 1]?.eliminated[at]) return h("td.gone", {}, "–");
      if (step.eliminated[at]) return h("td.gone", {}, "Eliminated");
      return h("td", {}, bar(step.probabilities[at], at === index ? ".chosen" : ""));
    });
    return h(eliminated ? "tr.eliminated" : "tr", {}, h("th", { scope: "row", dir: "auto" }, text), cells);
  });
  return table(["Option", ...trace.map(({ name }, at) => `${at + 1}. ${STEPS[name] ?? name}`)], rows);
}

function answered(decision) {
  if (decision.answer !== null) return decision;
  throw new Error(`There is no answer (${decision.status}). ${decision.detail}`);
}

async function ask({ options, ...fields }) {
  options = options.split(/\r?\n/).filter((line) => line.trim());
  if (options.length < 2) throw new Error("Give at least two options, one on each line.");
  showAnswer(answered(await act("choose", { ...fields, options })));
}

// Each press writes another perturbation.
let presses = 0;

async function compare({ text, image, kind }) {
  if (!text.trim()) throw new Error("The post is empty: give its text.");
  // A scorer may shuffle the categories by the id, and both texts must see the same order.
  const triaged = async (text) => answered((await act("triage", { id: "asked", text, image })).decision);
  const before = await triaged(text);
  showComparison({ before });
  const { perturbed, pieces, detail } = await act("perturb", { text, image, kind, seed: presses++ });
  if (perturbed === null) throw new Error(`No perturbation passed its checks. ${detail}`);
  showComparison({ before, pieces });
  const after = await triaged(perturbed);
  showComparison({ before, pieces, after, flipped: after.answer !== before.answer });
}

function showAnswer(decision) {
  const left = decision.candidates.filter((each) => !each.eliminated).length;
  const unsure = decision.status === "unsure";
  const basis = decision.basis.replaceAll("_", " ");
  const fitted = decision.calibrated ? "was fitted for this model on your data" : "is a default, which guarantees nothing on your questions";
  const cut = decision.trace.some(({ name }) => name === "eliminate") ? ` The cut-off ${fitted}.` : "";
  fill(
    $("answer"),
    h(
      "p.verdict",
      {},
      h("strong", { dir: "auto" }, decision.answer),
      unsure ? h("span.tag.doubt", {}, `Unsure: ${left} options remain`) : h("span.tag.settled", {}, "Answered"),
    ),
    steps(decision),
    h("p.note", {}, `The figures come from ${basis}.${cut}`),
  );
}

function showComparison({ before, pieces, after, flipped }) {
  const decisions = [before, after].filter(Boolean);
  const rows = before.candidates.map(({ id, text }) => {
    const cells = decisions.map(({ candidates, answer }) => {
      const { probability } = candidates.find((each) => each.id === id);
      return h("td", {}, bar(probability, text === answer ? ".chosen" : ""));
    });
    return h("tr", {}, h("th", { scope: "row" }, categoryName(text)), cells);
  });
  const answers = [...new Set(decisions.map(({ answer }) => categoryName(answer)))].join(" → ");
  const verdict = h("strong", {}, flipped ? "The answer flipped" : "The answer held");
  const doubt = after?.status === "unsure" && h("span.tag.doubt", {}, "Unsure, so a person would see it");
  const marked = pieces?.map(({ text, added }) => (added ? h("ins", {}, text) : text));
  fill(
    $("comparison"),
    after && h("div", {}, h("p.verdict", {}, verdict, doubt), h("p", {}, answers)),
    marked && h("p.text.perturbed", { dir: "auto" }, marked),
    table(["Category", "Before", "After"].slice(0, decisions.length + 1), rows),
    !after && h("p.working", {}, pieces ? "Triaging it again…" : "Writing the perturbation…"),
  );
}

/** Wire a form's picture field. */
function pictureField(form) {
  const [field, input, image, caption, remove] = ["", "input", "img", "span", "button"].map((part) =>
    form.querySelector(`.picture-field ${part}`),
  );
  const invitation = caption.textContent;
  let chosen = null;
  const choose = (files) => {
    [chosen] = files;
    URL.revokeObjectURL(image.src);
    if (chosen) image.src = URL.createObjectURL(chosen);
    image.hidden = remove.hidden = !chosen;
    caption.textContent = chosen?.name ?? invitation;
    input.value = "";
  };
  // The server reads formats that a browser cannot draw, such as HEIC.
  image.onerror = () => (image.hidden = true);
  input.onchange = () => choose(input.files);
  remove.onclick = () => choose([]);
  onDrop(field, choose);
  return { choose, chosen: () => chosen };
}

function wire(form, outcome, doing, run) {
  const picture = pictureField(form);
  const submit = form.querySelector(".primary");
  form.querySelector(".example").onclick = async () => {
    const { pictured, ...texts } = EXAMPLES[form.id];
    for (const [name, value] of Object.entries(texts)) form.elements[name].value = value;
    picture.choose(pictured ? [await file("example.png", "shop.png").catch(() => null)] : []);
    submit.click();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    submit.disabled = true;
    fill(outcome, h("p.working", {}, doing)).scrollIntoView({ block: "nearest" });
    const { picture: _, ...fields } = Object.fromEntries(new FormData(form));
    try {
      await run({ ...fields, image: picture.chosen() });
    } catch (error) {
      outcome.querySelector(".working")?.remove();
      outcome.prepend(h("p.problem", { role: "alert" }, error.message));
    } finally {
      submit.disabled = false;
    }
  };
}

wire($("question"), $("answer"), "Scoring the options…", ask);
wire($("perturb"), $("comparison"), "Triaging the post…", compare);
