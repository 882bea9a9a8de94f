// The pages' way to the API. Every failure is thrown as an Error whose message is a sentence.

import { $ } from "./dom.js";
import { pairs, send, valueOf } from "./requests.js";

const SLOW_MILLISECONDS = 12_000;
const MAX_UPLOAD = Number(document.body.dataset.maxUpload);
const unreachable = "The server cannot be reached: check that deixis serve is still running.";
const headers = { "x-deixis": "1", accept: "application/x-ndjson, application/json" };

// Resolved against the origin, since fetch refuses an address that holds a name and password.
const whole = (path) => new URL(path, location.origin + location.pathname);

export const address = (path, query = {}) => `v1/${path}?${new URLSearchParams(pairs(query))}`;

export const file = async (path, name) => new File([await (await send(whole(path), { unreachable })).blob()], name);

export const view = async (path, query) =>
  valueOf(await send(whole(address(path, query)), { headers, unreachable }), null, unreachable);

/** Change something, and give the outcome. `onLine` hears a reply as it grows. */
export async function act(path, fields = {}, { method = "POST", query, onLine } = {}) {
  if (pairs(fields).reduce((size, [, value]) => size + (value.size ?? 0), 0) > MAX_UPLOAD) {
    throw new Error(`That is too much to upload: the limit is ${MAX_UPLOAD / 1e6} MB.`);
  }
  const slow = setTimeout(() => ($("slow").hidden = false), SLOW_MILLISECONDS);
  try {
    return await valueOf(await send(whole(address(path, query)), { method, fields, headers, unreachable }), onLine, unreachable);
  } finally {
    clearTimeout(slow);
    $("slow").hidden = true;
  }
}
