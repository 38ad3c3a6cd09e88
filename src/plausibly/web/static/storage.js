// What outlives a reload. A tab's own copy comes first, so that two tabs never swap their edits.

const PREFIX = "plausibly:";
const stores = (lasting) => (lasting ? ["sessionStorage", "localStorage"] : ["sessionStorage"]);

export function recall(key) {
  for (const store of stores(true)) {
    try {
      const kept = window[store].getItem(PREFIX + key);
      if (kept !== null) return JSON.parse(kept);
    } catch {
      // Storage is switched off, so there is nothing to recall.
    }
  }
  return null;
}

/** Keep a value for this tab or, if `lasting`, beyond it; null forgets it. False if the browser has no room. */
export function keep(key, value, { lasting = false } = {}) {
  try {
    for (const store of stores(lasting)) {
      if (value === null) window[store].removeItem(PREFIX + key);
      else window[store].setItem(PREFIX + key, JSON.stringify(value));
    }
    return true;
  } catch {
    return false;
  }
}
