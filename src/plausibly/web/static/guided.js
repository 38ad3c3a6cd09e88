// The guided view: one question at a time. The server chooses each, and says when to stop.

import { UNKNOWN, control } from "./controls.js";
import { find, make, showMarkup } from "./dom.js";
import { goalContent } from "./goals.js";
import { ask } from "./http.js";
import { asRequest, change, on, state, withRules } from "./state.js";
import { keep, recall } from "./storage.js";
import { language, say } from "./words.js";

const THRESHOLDS = [0.2, 0.5, 0.8, 0.9];
const view = find("#guided");
/** [input name, {value, form, question, kind}], oldest first. */
let history = [];
let threshold = null;
let latest = 0;

/** Go on with these answers, unless the server refuses the one for `answered`. */
async function consult(wanted, answered = null) {
  if (state.view !== "guided") return;
  const request = ++latest;
  view.ariaBusy = "true";
  let step = null;
  let fault = "";
  try {
    step = await ask("page/consult", { ...withRules(), answers: asRequest(wanted), threshold, lang: language() });
    if (answered !== null && !step.taken.includes(answered)) fault = new Map(step.remarks).get(answered);
  } catch (error) {
    fault = error.message;
  }
  if (request !== latest) return;
  view.ariaBusy = "false";
  find("#reply-fault").textContent = fault;
  if (fault && answered !== null) return;
  history = step ? wanted.filter(([name]) => step.taken.includes(name)) : wanted;
  keep(`guided:${state.base.key}`, { history, threshold });
  render(step ?? { goals: [] });
}

function replyForm(input, hint) {
  let pending = UNKNOWN;
  const give = (answer) =>
    consult([...history, [input.name, { ...answer, question: input.question, kind: input.kind }]], input.name);
  const confirm = make("button", { className: "primary", disabled: true }, say("answer"));
  const heard = (answer, isFinal) => {
    pending = answer;
    confirm.disabled = isFinal || answer.value === null;
    if (isFinal) give(answer);
  };
  const { element, show } = control(input, heard, say("dontKnow"));
  show({ value: undefined, form: "" });
  const onsubmit = (event) => {
    event.preventDefault();
    give(pending);
  };
  // The sure answers come first, and those that need confirming on a line of their own.
  const amounts = [...element.children].filter((part) => !part.matches("button"));
  if (input.kind === "claim") element.prepend(element.querySelector("[type=range] + button"));
  if (!amounts.length) return element;
  const caption = { claim: say("howSure"), measurement: hint[0].toUpperCase() + hint.slice(1) }[input.kind];
  const parts = [
    caption && make("p", { className: "muted" }, caption),
    make("div", { className: "control" }, amounts, confirm),
  ];
  const form = make("form", { onsubmit }, parts);
  return make("div", {}, input.kind === "claim" ? [element, form] : [form, element]);
}

function answerText({ value, form, kind }) {
  if (value === null) return say("dontKnow");
  return kind === "claim" && (value === "yes" || value === "no") ? say(value) : `${form && `${form} = `}${value}`;
}

function render({ input, hint, why, stop, goals, leaders }) {
  const hadFocus = view.contains(document.activeElement) && document.activeElement !== find("#threshold");
  const verdict =
    stop && say(leaders.length > 1 ? "tie" : "leader", { name: leaders.join(", "), value: goals[0].text });
  find("#progress").textContent = input
    ? say("questionNumber", { number: history.length + 1 })
    : stop
      ? say("finished")
      : "";
  find("#question").textContent = input?.question ?? verdict ?? "";
  find("#reply").replaceChildren(input ? replyForm(input, hint) : make("p", { className: "muted" }, stop));
  find("#why").hidden = !input;
  showMarkup(find("#why div"), why ?? "");
  find("#undo").disabled = find("#restart").disabled = !history.length;
  find("#see-reasoning").className = `last ${stop ? "primary" : "quiet"}`;

  const mark = ({ reaches }) =>
    reaches !== null && make("span", { className: `reaches-${reaches}` }, say(reaches ? "reaches" : "fallsShort"));
  find("#standing-goals").replaceChildren(
    ...goals.map((goal) => make("div", { className: "goal" }, goalContent(goal), mark(goal))),
  );
  const choices = THRESHOLDS.map((level) => new Option(say("stopThreshold", { threshold: level }), level));
  find("#threshold").replaceChildren(new Option(say("stopNarrow"), ""), ...choices);
  find("#threshold").value = threshold ?? "";

  find("#history").hidden = !history.length;
  const entry = ([, answer]) => make("div", {}, make("dt", {}, answer.question), make("dd", {}, answerText(answer)));
  find("#history dl").replaceChildren(...history.map(entry).reverse());
  if (hadFocus) find("#question").focus();
}

export function setUpGuided() {
  // The next question comes so quickly that the second half of a double click would answer it.
  const ignoreRepeat = (event) => event.detail > 1 && event.stopPropagation();
  find("#reply").addEventListener("click", ignoreRepeat, { capture: true });
  find("#undo").onclick = () => consult(history.slice(0, -1));
  find("#restart").onclick = () => consult([]);
  find("#threshold").onchange = ({ target }) => {
    threshold = target.value ? Number(target.value) : null;
    consult(history);
  };
  find("#see-reasoning").onclick = () => {
    change({ answers: new Map(history.map(([name, { value, form }]) => [name, { value, form }])), given: false });
    location.hash = "reasoning";
  };
  on("opened", () => ({ history = [], threshold = null } = recall(`guided:${state.base.key}`) ?? {}));
  on("opened text view language", () => consult(history));
}
