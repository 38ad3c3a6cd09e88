// A value on its scale, with a band and a tick, as in the network. The server gives every number.

import { make } from "./dom.js";

export function gauge({ low = 0, value, prior = null, band = null }) {
  const share = (number) => `${((number - low) / (1 - low)) * 100}%`;
  const mark = (className, from, to = from) =>
    make("i", { className, style: { "--from": share(from), "--to": share(to) } });
  return make(
    "span",
    { className: "gauge", "aria-hidden": "true" },
    band && mark("band", ...band),
    prior !== null && [mark("moved", Math.min(prior, value), Math.max(prior, value)), mark("prior", prior)],
    mark("value", value),
  );
}
