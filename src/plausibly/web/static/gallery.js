// Choosing a base: the served file, a new one, or an example.

import { hasDraft, open } from "./bases.js";
import { find, make } from "./dom.js";
import { state } from "./state.js";
import { keep, recall } from "./storage.js";
import { say } from "./words.js";

const FIRST_EXAMPLE = "example:ore-prospect";

function choices() {
  const { file, examples } = state.server;
  return [
    ...(file ? [{ ...file, title: say("servedFile") }] : []),
    { key: "new", name: "new.rules", title: say("newBase"), text: say("template") },
    // The realistic bases, which are the longest, come first.
    ...[...examples]
      .reverse()
      .map((example) => ({ ...example, key: `example:${example.name}`, name: `${example.name}.rules` })),
  ];
}

function tile(choice) {
  const onclick = () => {
    find("#gallery").close();
    open(choice);
    if (choice.key === "new") location.hash = "editor";
    else if (state.view === "fusion") location.hash = "reasoning";
  };
  const facts = make(
    "span",
    { className: "row" },
    choice.method && make("span", { className: "badge" }, say(choice.method)),
    make("span", { className: "muted" }, choice.name, hasDraft(choice.key) && ` · ${say("unsaved")}`),
  );
  const settings = { onclick, "aria-current": choice.key === state.base.key };
  return make("li", {}, make("button", settings, make("strong", {}, choice.title), facts));
}

/** Open what this tab had open, or else the served file, or else an example. */
export function openFirst() {
  const { file, read_only } = state.server;
  // The last base only counts while the server still has the file that it had then.
  const last = !read_only && recall("file") === (file?.key ?? "") && recall("open");
  keep("file", file?.key ?? "");
  const all = choices();
  open([last, file?.key, FIRST_EXAMPLE, "new"].map((key) => all.find((choice) => choice.key === key)).find(Boolean));
}

export function setUpGallery() {
  find("#open-gallery").hidden = state.server.read_only;
  find("#open-gallery").onclick = () => {
    find("#gallery ul").replaceChildren(...choices().map(tile));
    find("#gallery").showModal();
  };
}
