// Building the page. Text goes in as text nodes, and the pages' policy forbids any other way.

export const $ = (id) => document.getElementById(id);

/** An element: `h("p.note", { title }, "text", child)`. A null or false child is left out. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child !== false && child != null));
  return element;
}

/** Like `fill`, but the leading children that are the `same` stay where they are. */
export function update(element, children, same = (old, child) => old.isEqualNode(child)) {
  const old = [...element.children];
  let kept = 0;
  while (old[kept] && children[kept] && same(old[kept], children[kept])) kept++;
  for (const child of old.slice(kept)) child.remove();
  element.append(...children.slice(kept));
}

export const button = (text, onclick, look = "") =>
  h(`button${look}`, { type: "button", onclick }, text);

/** Show a sentence in an element, or hide the element when there is none. */
export function tell(element, text) {
  element.textContent = text ?? "";
  element.hidden = !text;
}

export const percent = (share) => `${Math.round(share * 100)}%`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const categoryName = (category) => capital(category.replaceAll("_", " "));
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
