// The fusion view: a table of sources, and what each rule of combination makes of it.

import { renderComparison } from "./comparison.js";
import { find, make } from "./dom.js";
import { ask, coalesced } from "./http.js";
import { on, state } from "./state.js";
import { keep, recall } from "./storage.js";
import { language, say } from "./words.js";

const table = find("#masses");
const SAMPLES = ["sampleSensors", "sampleZadeh", "sampleTrust"];
/** In the order in which they were ticked. The working is shown for the first. */
let rules = recall("fusion-rules") ?? ["dempster", "yager", "pcr6", "murphy"];

let isOwn = recall("fusion-table") !== null;

const refresh = coalesced(async () => {
  if (state.view !== "fusion") return;
  let fault = "";
  try {
    const [rule, ...compare] = rules;
    const labels = find("#frame")
      .value.split(/[,，、]/)
      .map((label) => label.trim())
      .filter(Boolean);
    const request = { table: table.value, frame: labels.length ? labels : null, rule, compare, lang: language() };
    if (!table.value.trim()) find("#fused").replaceChildren();
    else if (!rule) fault = say("tickRule");
    else renderComparison(await ask("page/fuse", request), explain);
  } catch (error) {
    fault = error.message;
  }
  find("#fusion-fault").textContent = fault;
  find("#fused").classList.toggle("outdated", fault !== "");
}, find("#fusion"));

function setRules(wanted) {
  rules = wanted;
  keep("fusion-rules", rules);
  refresh();
}

function explain(position) {
  setRules([rules[position], ...rules.filter((_, i) => i !== position)]);
}

function changed() {
  isOwn = true;
  keep("fusion-table", table.value, { lasting: true });
  keep("fusion-frame", find("#frame").value, { lasting: true });
  refresh();
}

function renderChoices() {
  const chips = Object.entries(state.server.fusion_rules).map(([rule, titles]) => {
    const onchange = ({ target }) =>
      setRules(target.checked ? [...rules, rule] : rules.filter((other) => other !== rule));
    return make(
      "label",
      {},
      make("input", { type: "checkbox", value: rule, checked: rules.includes(rule), onchange }),
      titles[language()],
    );
  });
  find("#fusion-rules .chips").replaceChildren(...chips);
  find("#fusion-sample").replaceChildren(
    new Option(say("sample"), ""),
    ...SAMPLES.map((key) => new Option(say(key), key)),
  );
  if (!isOwn) table.value = say(`${SAMPLES[0]}Table`);
}

export function setUpFusion() {
  table.value = recall("fusion-table") ?? "";
  find("#frame").value = recall("fusion-frame") ?? "";
  renderChoices();
  table.oninput = changed;
  find("#frame").oninput = changed;
  find("#fusion-sample").onchange = ({ target }) => {
    // As typing, so that Ctrl+Z brings the user's own table back.
    find("#frame").value = "";
    table.focus();
    table.select();
    document.execCommand("insertText", false, say(`${target.value}Table`));
    target.value = "";
  };
  on("language", renderChoices);
  on("view language", refresh);
}
