// Has the server work the open base on the present answers, whenever either changes.

import { banner } from "./banners.js";
import { find } from "./dom.js";
import { ask, coalesced } from "./http.js";
import { asRequest, emit, on, state, withRules } from "./state.js";
import { keep, recall } from "./storage.js";
import { language, say } from "./words.js";

const refresh = coalesced(async () => {
  const { base, answers, given, focus, chosen } = state;
  const rules = withRules();
  try {
    const view = await ask("page/view", {
      ...rules,
      answers: asRequest(answers),
      given,
      focus,
      chosen,
      lang: language(),
    });
    if (base !== state.base) return;
    banner("server", null);
    state.checked = view;
    if (view.case) {
      state.worked = { ...view.case, request: { ...rules, answers: view.case.accepted } };
      // The server chooses a focus for a large base, and drops names that an edit has taken away.
      // Unless the user asked for the whole base, it may choose again when the base has grown.
      if (focus === state.focus && focus !== "") state.focus = view.case.focus || null;
      if (chosen === state.chosen) state.chosen = view.case.chosen;
    }
    emit("checked");
    emit("worked");
  } catch (error) {
    banner("server", error.message, [say("retry"), refresh]);
    find("#bench").classList.add("stale");
  }
}, find("#bench"));

function showTrouble() {
  const { checked, view } = state;
  const toEditor = [say("openEditor"), () => (location.hash = "editor")];
  const isBroken = checked?.errors > 0 && (view === "reasoning" || view === "guided");
  banner("base", isBroken ? say(state.worked && view === "reasoning" ? "brokenStale" : "broken") : null, toEditor);
  banner("case", view === "reasoning" || view === "editor" ? checked?.trouble : null);
  find("#bench").classList.toggle("stale", Boolean(checked?.errors || checked?.trouble));
  find("#base-method").hidden = !state.worked;
  find("#base-method").textContent = state.worked ? say(state.worked.method) : "";
}

export function setUpReasoning() {
  on("opened", () => {
    const { answers = [], given = true } = recall(`case:${state.base.key}`) ?? {};
    Object.assign(state, { answers: new Map(answers), given, focus: null, chosen: null, checked: null, worked: null });
    emit("checked");
    emit("worked");
  });
  on("case", () => keep(`case:${state.base.key}`, { answers: [...state.answers], given: state.given }));
  on("opened text case language", refresh);
  on("checked view", showTrouble);
}
