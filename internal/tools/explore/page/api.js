// Asking the server, and saying what went wrong.

import { $ } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");

async function post(name, request, signal) {
  const response = await fetch(`api/${name}?token=${encodeURIComponent(token)}`, { method: "POST", body: JSON.stringify(request), signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const ask = async (name, request) => (await post(name, request)).json();

// follow reads an answer that has a value on each line. It gives those that have come together in one array.
export async function* follow(name, request, signal) {
  const reader = (await post(name, request, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    signal.throwIfAborted();
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop();
    yield lines.map((line) => JSON.parse(line));
  }
}

export function report(message, id = "problem") {
  $(id).textContent = message;
  $(id).hidden = !message;
}

export const explained = (error) => (error instanceof TypeError ? "vitro does not answer. Is vitro explore still running?" : error.message.trim());

// latest makes an action of which one runs at a time. Calls that come meanwhile make it run once more.
export function latest(action) {
  let running = null, isWanted = false;
  return () => {
    isWanted = true;
    return (running ??= (async () => {
      while (isWanted) {
        isWanted = false;
        await action().catch((error) => report(explained(error)));
      }
      running = null;
    })());
  };
}
