// Talking to the server.

import { say } from "./words.js";

/** The response, or an Error with the server's `code` and `field`. */
export async function send(path, body, method = body === undefined ? "GET" : "POST") {
  let response;
  try {
    response = await fetch(path, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
  } catch {
    throw new Error(say("unreachable"));
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: { message: say("serverFailed") } }));
  throw Object.assign(new Error(error.message), error);
}

export const ask = async (...request) => (await send(...request)).json();

/** Wrap a job so that one runs at a time, and any number of calls meanwhile make it run once more. */
export function coalesced(job, busyElement) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    busyElement.setAttribute("aria-busy", "true");
    try {
      while (wanted) {
        wanted = false;
        await job();
      }
    } finally {
      running = false;
      busyElement.setAttribute("aria-busy", "false");
    }
  };
}
