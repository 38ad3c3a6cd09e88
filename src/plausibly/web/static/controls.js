// One control for each kind of input. It only collects an answer: the server decides what that means.

import { make } from "./dom.js";
import { say } from "./words.js";

export const UNKNOWN = { value: null, form: "" };
const MOST_CHIPS = 8;

/**
 * The control for an input, as {element, show(answer)}.
 * `answered(answer, isFinal)` hears every change; a slider or a number may go on changing.
 */
export function control(input, answered, unknownLabel = "?") {
  const label = input.question ?? input.name;
  const shows = [];
  const show = (answer) => shows.forEach((update) => update(answer));
  const tell = (answer, isFinal) => {
    show(answer);
    answered(answer, isFinal);
  };
  const button = (text, value, settings = {}) => {
    const element = make(
      "button",
      { type: "button", onclick: () => tell({ value, form: "" }, true), ...settings },
      text,
    );
    shows.push((answer) => element.setAttribute("aria-pressed", answer.value === value));
    return element;
  };
  const parts = KINDS[input.kind](input, { label, shows, tell, button });
  const unknown = button(unknownLabel, null, {
    className: "unknown",
    title: say("unknown"),
    "aria-label": unknownLabel === "?" ? say("unknown") : unknownLabel,
  });
  return {
    element: make("div", { className: `control ${input.kind}`, role: "group", "aria-label": label }, parts, unknown),
    show,
  };
}

/** A slider and a number box that follow each other. `scale()` gives {low, high, step, rest, form, ends}. */
function amount(scale, { label, shows, tell }) {
  const slider = make("input", { type: "range", "aria-label": label });
  const box = make("input", {
    type: "text",
    className: "number",
    autocomplete: "off",
    "aria-label": `${label} (${say("number")})`,
  });
  slider.oninput = () => tell({ value: slider.value, form: scale().form }, false);
  box.oninput = () => tell(box.value.trim() ? { value: box.value, form: scale().form } : UNKNOWN, false);
  shows.push(({ value }) => {
    const { low, high, step, rest, ends = new Map() } = scale();
    const shown = String(ends.get(value) ?? value ?? "");
    Object.assign(slider, { min: low, max: high, step }).value = shown === "" ? rest : shown;
    slider.classList.toggle("resting", shown === "");
    slider.setAttribute("aria-valuetext", shown || say("unknown"));
    if (box.value !== shown) box.value = shown;
  });
  return [slider, box];
}

function claim(input, tools) {
  const forms = Object.keys(input.scales);
  let form = forms[0];
  const scale = () => {
    const found = input.scales[form];
    return {
      ...found,
      form,
      ends: new Map([
        ["no", found.low],
        ["yes", found.high],
      ]),
    };
  };
  let present = UNKNOWN;
  const switcher = make("button", {
    type: "button",
    className: "scale",
    title: say("switchScale"),
    disabled: forms.length < 2,
  });
  switcher.onclick = () => {
    form = forms.find((other) => other !== form);
    const keeps = present.value === "yes" || present.value === "no";
    tools.tell(keeps ? present : UNKNOWN, false);
  };
  tools.shows.push((answer) => {
    present = answer;
    if (![undefined, null, "yes", "no"].includes(answer.value) && forms.includes(answer.form)) form = answer.form;
    switcher.textContent = `${scale().low}…${scale().high}`.replace("-", "−");
  });
  const [slider, box] = amount(scale, tools);
  return [
    tools.button(say("no"), "no"),
    slider,
    tools.button(say("yes"), "yes"),
    make("span", { className: "entry" }, box, switcher),
  ];
}

function measurement(input, tools) {
  return amount(() => ({ ...input.scales[""], form: "" }), tools);
}

function choice(input, { label, shows, tell, button }) {
  const options = input.values.map((value) => [value, value]);
  if (input.other !== null) options.push([say("other"), input.other]);
  if (options.length <= MOST_CHIPS) return options.map(([text, value]) => button(text, value));
  const list = make(
    "select",
    { "aria-label": label },
    new Option("—"),
    options.map(([text]) => new Option(text)),
  );
  list.onchange = () => tell({ value: options[list.selectedIndex - 1]?.[1] ?? null, form: "" }, false);
  shows.push((answer) => (list.selectedIndex = 1 + options.findIndex(([, value]) => value === answer.value)));
  return [list];
}

const KINDS = { claim, measurement, choice };
