// The final conclusions, highest first.

import { find, keepingFocus, make } from "./dom.js";
import { gauge } from "./gauge.js";
import { change, on, state } from "./state.js";

export function goalContent(goal) {
  return [
    make("span", { className: "name", title: goal.name }, goal.name),
    make("strong", {}, goal.text),
    gauge(goal),
    make("span", { className: "muted" }, goal.note),
  ];
}

function render() {
  const buttons = (state.worked?.goals ?? []).map((goal) => {
    const isChosen = goal.name === state.chosen;
    const onclick = () => change({ chosen: isChosen ? null : goal.name });
    const settings = { className: "goal", onclick, "data-conclusion": goal.name, "aria-pressed": isChosen };
    return make("button", settings, goalContent(goal));
  });
  keepingFocus(find("#goals"), () => find("#goals").replaceChildren(...buttons));
}

export function setUpGoals() {
  on("worked", () => state.worked?.network !== null && render());
}
