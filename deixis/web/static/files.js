// Choosing and dropping files.

// A file dropped beside its target would otherwise replace the page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => holdsFiles(event) && event.preventDefault());
}

const holdsFiles = (event) => event.dataTransfer.types.includes("Files");

export const isPicture = (file) => file.type.startsWith("image/") || /\.hei[cf]$/i.test(file.name);

export function onPick(trigger, input, use) {
  trigger.onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    if (files.length) use(files);
  };
}

/** Call `use` with the files dropped on `zone`. Those in a folder are named by their paths. */
export function onDrop(zone, use) {
  zone.ondragover = (event) => zone.classList.toggle("dropping", holdsFiles(event));
  zone.ondragleave = () => zone.classList.remove("dropping");
  zone.ondrop = async ({ dataTransfer }) => {
    zone.classList.remove("dropping");
    const items = [...dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : item.getAsFile();
    });
    const files = (await Promise.all(found)).flat();
    if (files.length) use(files);
  };
}

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1), { type: file.type })];
  }
  const reader = entry.createReader();
  const files = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    for (const each of entries) files.push(...(await filesIn(each)));
  }
}
