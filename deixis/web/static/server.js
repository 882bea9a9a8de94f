// Talking to the server. Every failure is thrown as an Error whose message is a sentence.

import { $ } from "./dom.js";

const SLOW_MILLISECONDS = 12_000;
const MAX_UPLOAD = Number(document.body.dataset.maxUpload);

async function reached(promise) {
  try {
    return await promise;
  } catch {
    throw new Error("The server cannot be reached: check that deixis serve is still running.");
  }
}

async function request(address, options) {
  // Resolved against the origin, since fetch refuses an address that holds a name and password.
  const page = location.origin + location.pathname;
  const response = await reached(fetch(new URL(address, page), options));
  if (response.ok) return response;
  const ours = response.headers.get("content-type")?.startsWith("text/plain");
  throw new Error(ours ? await response.text() : `The request was refused (${response.status}).`);
}

/** A list gives its name several times, and a value that is missing is left out. */
const pairs = (fields) =>
  Object.entries(fields).flatMap(([name, values]) =>
    [values].flat().filter((value) => value != null).map((value) => [name, value]),
  );

export const address = (path, query = {}) => `api/${path}?${new URLSearchParams(pairs(query))}`;

export const file = async (path, name) => new File([await (await request(address(path))).blob()], name);

export const view = async (path, query) => reached((await request(address(path, query))).json());

/** Start an action, and call `onEvent` with each thing that the server streams back. */
export async function act(path, fields, onEvent = () => {}) {
  const body = new FormData();
  for (const [name, value] of pairs(fields)) body.append(name, value);
  if (pairs(fields).reduce((size, [, value]) => size + (value.size ?? 0), 0) > MAX_UPLOAD) {
    throw new Error(`That is too much to upload: the limit is ${MAX_UPLOAD / 1e6} MB.`);
  }
  const response = await request(address(path), { method: "POST", body, headers: { "x-deixis": "1" } });
  const slow = setTimeout(() => ($("slow").hidden = false), SLOW_MILLISECONDS);
  try {
    for await (const event of events(response)) {
      if (event.error) throw new Error(event.error);
      onEvent(event);
    }
  } finally {
    clearTimeout(slow);
    $("slow").hidden = true;
  }
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (;;) {
    const { value, done } = await reached(reader.read());
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}
