// A table of cases, dropped on the page or chosen, comes back scored.

import { download, find, make, stem } from "./dom.js";
import { send } from "./http.js";
import { state, withRules } from "./state.js";
import { say } from "./words.js";

const dialog = find("#scoring");
let table = null;

function base64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",").slice(1).pop() ?? "");
    reader.onerror = () => reject(new Error(say("cannotRead")));
    reader.readAsDataURL(file);
  });
}

function report(...lines) {
  find("#scoring-state").replaceChildren(...lines.filter(Boolean));
}

async function score(file) {
  // A decimal mark that was named for one table would silently misread the next.
  if (file !== table) find("#decimal").value = "";
  table = file;
  find("#scoring-title").textContent = say("scoring", { name: file.name });
  if (!dialog.open) dialog.showModal();
  report(make("p", {}, say("working")));
  find("#score-again").disabled = true;
  try {
    if (file.size > state.server.largest_table)
      throw new Error(say("tooLarge", { size: state.server.largest_table / 1e6 }));
    const options = Object.fromEntries([...dialog.querySelectorAll("input")].map((box) => [box.name, box.checked]));
    const response = await send("page/score", {
      ...withRules(),
      ...options,
      decimal: find("#decimal").value || null,
      name: file.name,
      content: await base64(file),
    });
    const { rows, problems, notes } = JSON.parse(response.headers.get("Plausibly-Summary"));
    const name = `${stem(file.name)}-scored.csv`;
    download(name, await response.blob());
    report(
      make("p", { className: "done" }, `✓ ${say("scored", { rows: rows.toLocaleString("en"), name })}`),
      problems > 0 && make("p", { className: "fault" }, say("unscored", { count: problems })),
      ...notes.map((note) => make("p", { className: "muted" }, note)),
    );
  } catch (error) {
    report(make("p", { className: "fault" }, error.message));
  } finally {
    find("#score-again").disabled = false;
  }
}

export function setUpScoring() {
  const [chooser, zone] = [find("#table-file"), find("#drop-zone")];
  find("#choose-table").onclick = () => chooser.click();
  chooser.onchange = () => {
    if (chooser.files.length) score(chooser.files[0]);
    chooser.value = "";
  };
  find("#score-again").onclick = () => score(table);

  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.hidden = state.view === "fusion";
    if (zone.hidden) event.dataTransfer.dropEffect = "none";
  });
  zone.ondragleave = () => (zone.hidden = true);
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    zone.hidden = true;
    if (state.view !== "fusion") score(event.dataTransfer.files[0]);
  });
}
