// The open base: its unsaved edits, and saving it to the served file.

import { banner, reporting } from "./banners.js";
import { download, find } from "./dom.js";
import { ask } from "./http.js";
import { emit, on, state } from "./state.js";
import { keep, recall } from "./storage.js";
import { say } from "./words.js";

// A text box has no other line end. The server puts the file's own back.
const withLineFeeds = (text) => text.replace(/\r\n?/g, "\n");
const isEdited = () => state.base.text !== state.base.saved;
const isFile = () => state.base.key === state.server.file?.key;
export const hasDraft = (key) => recall(`draft:${key}`) !== null;
let draftIsKept = true;
let saving = false;

/** Open {key, name, text, version}, with any edits that were left unsaved. */
export function open({ key, name, text, version }) {
  const saved = withLineFeeds(text);
  const draft = state.server.read_only ? null : recall(`draft:${key}`);
  state.base = { key, name, saved, text: saved, version, ...(draft?.text === saved ? {} : draft) };
  keep("open", key);
  emit("opened");
  showState();
}

export function edit(text) {
  state.base.text = text;
  keepDraft();
  emit("text");
}

function keepDraft() {
  const { key, text, version } = state.base;
  draftIsKept = keep(`draft:${key}`, isEdited() ? { text, version } : null, { lasting: true });
  showState();
}

function showState() {
  const maySave = isFile() && state.server.may_save;
  document.title = `${isEdited() ? "• " : ""}${state.base.name} · Plausibly`;
  find("#base-name").textContent = state.base.name;
  find("#base-state").textContent = isEdited() ? say("unsaved") : "";
  find("#save").hidden = !maySave;
  find("#save").disabled = find("#revert").disabled = !isEdited();
  const clashes = isFile() && state.base.version !== state.server.file.version;
  const choices = [
    [say("downloadMine"), downloadRules],
    [say("loadFromDisk"), revert],
  ];
  banner("disk", clashes ? say("changedOnDisk", { name: state.base.name }) : null, ...choices);
}

function downloadRules() {
  download(state.base.name, state.base.text);
}

function revert() {
  if (isEdited() && !confirm(say("confirmRevert"))) return;
  if (isFile()) adopt(state.server.file);
  edit(state.base.saved);
}

function adopt({ text, version }) {
  Object.assign(state.base, { saved: withLineFeeds(text), version });
}

async function save() {
  if (!isFile() || !state.server.may_save) return downloadRules();
  if (saving || !isEdited()) return;
  const { text, version } = state.base;
  saving = true;
  try {
    state.server.file = await ask("page/file", { text, version }, "PUT");
    if (!isFile()) return keep(`draft:${state.server.file.key}`, null, { lasting: true });
    adopt(state.server.file);
    keepDraft();
    if (!isEdited()) find("#base-state").textContent = say("saved");
  } catch (error) {
    if (error.code !== "changed-on-disk") throw error;
    state.server.file = await ask("page/file");
    showState();
  } finally {
    saving = false;
  }
}

/** Follow a change that was made in another program, unless there are edits here. */
async function lookAtDisk() {
  const known = state.server.file;
  if (!known || state.server.read_only) return;
  const file = await ask("page/file");
  if (saving || known !== state.server.file || file.version === known.version) return;
  state.server.file = file;
  if (isFile() && !isEdited()) revert();
  showState();
}

export function setUpBases() {
  find("#save").onclick = () => reporting("save", save);
  find("#revert").onclick = revert;
  find("#download-rules").onclick = downloadRules;
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "s" || state.server.read_only) return;
    event.preventDefault();
    reporting("save", save);
  });
  addEventListener("focus", () => reporting("file", lookAtDisk));
  addEventListener("beforeunload", (event) => {
    if (isEdited() && !draftIsKept) event.preventDefault();
  });
  // Another tab may have cleared the lasting copy since the last edit here.
  addEventListener("pagehide", () => isEdited() && keepDraft());
  on("language", showState);
}
