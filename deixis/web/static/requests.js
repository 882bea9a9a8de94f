// Sending a request to the API, for the pages and for the widget.

const isFile = (value) => value instanceof Blob;

/** A list gives its name several times, and a value that is missing is left out. */
export const pairs = (fields) =>
  Object.entries(fields).flatMap(([name, values]) =>
    [values].flat().filter((value) => value != null).map((value) => [name, value]),
  );

/** Fields go as JSON, or as a form if one is a file. Every failure is an Error with a sentence. */
export async function send(url, { method = "GET", fields, headers = {}, unreachable }) {
  let body = fields && JSON.stringify(fields);
  if (fields && pairs(fields).some(([, value]) => isFile(value))) {
    body = new FormData();
    for (const [name, value] of pairs(fields)) body.append(name, value);
  } else if (fields) headers = { ...headers, "content-type": "application/json" };
  const response = await fetch(url, { method, body, headers }).catch(() => {
    throw new Error(unreachable);
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The request was refused (${response.status}).`);
}

/** The value of a response. Of a streamed one it is the last line, and `onLine` hears the others. */
export async function valueOf(response, onLine, unreachable) {
  const reader = (response.body ?? new Blob().stream()).pipeThrough(new TextDecoderStream()).getReader();
  let [unfinished, last] = ["", undefined];
  for (;;) {
    const { value, done } = await reader.read().catch(() => {
      throw new Error(unreachable);
    });
    if (done) return unfinished ? JSON.parse(unfinished) : last;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      last = JSON.parse(line);
      if (last.detail) throw new Error(last.detail);
      if (!last.id) onLine?.(last);
    }
  }
}
