import { Chat } from "./chat.js";
import { $ } from "./dom.js";
import { onPick } from "./files.js";
import { opener, showPicture } from "./stage.js";

const chat = new Chat({ assistant: document.body.dataset.page, onState: show, suggestions: () => [] });
const open = opener(chat, show);

function show(state) {
  chat.show(state);
  showPicture(state.picture, chat);
  document.querySelector("main").classList.toggle("pictured", Boolean(state.picture));
}

for (const each of document.querySelectorAll("[data-source]")) {
  onPick(each, each.nextElementSibling, (files) => open("sources", { [each.dataset.source]: files }, "Reading…"));
}
$("restart").onclick = () => confirm("This removes your files and conversation.") && open(null, {}, "Opening…");

open("sources", {}, "Opening…");
