// Messages under the header. Each topic has at most one.

import { find, make } from "./dom.js";

const shown = new Map();

/** Show a message, with buttons given as [label, action]. No message clears the topic. */
export function banner(topic, message, ...actions) {
  if (shown.get(topic)?.firstChild.textContent === message) return;
  shown.get(topic)?.remove();
  shown.delete(topic);
  if (!message) return;
  const buttons = actions.map(([label, onclick]) => make("button", { onclick }, label));
  shown.set(topic, make("div", { className: "banner", "data-topic": topic }, make("p", {}, message), buttons));
  find("#banners").append(shown.get(topic));
}

/** Run something that the user asked for, and say so if it fails. */
export async function reporting(topic, action) {
  try {
    await action();
    banner(topic, null);
  } catch (error) {
    banner(topic, error.message, ["✕", () => banner(topic, null)]);
  }
}
