// The picture under discussion with its boxes, and opening another source.

import { $, capital, fill, h, tell } from "./dom.js";
import { unpoint } from "./pointing.js";
import { address } from "./server.js";

export function showPicture(picture, chat) {
  const { referents, candidates } = chat.state;
  $("frame").hidden = !picture;
  $("no-picture").hidden = Boolean(picture);
  if (!picture) return unpoint();
  const source = address(`${chat.path}/picture`, { key: picture.key });
  if ($("picture").getAttribute("src") !== source) {
    $("picture").src = source;
    unpoint();
  }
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

/** A function that runs one of the page's actions on the stage, and gives its outcome to `show`. */
export function opener(chat, show) {
  let opening = false;
  const setOpening = (now) => {
    opening = chat.busy = now;
    for (const each of $("view").querySelectorAll("header button")) each.disabled = now;
  };
  return async (action, fields, doing) => {
    if (opening) return;
    tell($("view-problem"), null);
    tell($("opening"), doing);
    setOpening(true);
    try {
      show(await chat.request(action, fields));
      if (Object.keys(fields).length) chat.greet();
      if (Object.keys(fields).length || !action) chat.tabs.postMessage(null);
    } catch (error) {
      chat.hold(false);
      tell($("view-problem"), error.message);
    } finally {
      tell($("opening"), null);
      setOpening(false);
    }
  };
}
