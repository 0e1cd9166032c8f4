// The bar of decisions: it counts the ticks, takes keys, and finds its place again after the page has reloaded.
(() => {
  const inBar = (selector) => document.querySelector(`.deciding ${selector}`); // The bar may arrive when a job ends.
  const ticks = () => [...document.querySelectorAll("[form=decide]")].filter((tick) => tick.checkVisibility());
  let last = null;

  document.addEventListener("click", ({ target, shiftKey }) => {
    const all = inBar("[data-tick-all]");
    if (!all || (target !== all && !target.matches("[form=decide]"))) return;
    const shown = ticks();
    const [from, to] = [shown.indexOf(shiftKey && last ? last : target), shown.indexOf(target)].sort((a, b) => a - b);
    for (const tick of target === all ? shown : shown.slice(from, to + 1)) tick.checked = target.checked;
    if (target !== all) last = target;
    const count = document.querySelectorAll("[form=decide]:checked").length;
    inBar("output").value = `${count || "None"} ticked`;
    Object.assign(all, { checked: count >= shown.length, indeterminate: count > 0 && count < shown.length });
  });

  // A key counts only on a tick or in the bar. With nothing ticked, it is about the row that has the focus.
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const isTick = target.matches("[form=decide]");
    if (event.ctrlKey || event.metaKey || event.altKey || !(isTick || target.closest(".deciding"))) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const button = !event.repeat && inBar(`[aria-keyshortcuts="${CSS.escape(key.toLowerCase())}"]`);
    if (step && ticks().length) (ticks()[ticks().indexOf(target) + step] ?? target).focus();
    else if (button) {
      if (isTick && button.matches("[hx-post]") && !document.querySelector("[form=decide]:checked")) target.click();
      button.click();
    } else return;
    event.preventDefault();
  });

  // An action reloads the page. The branches that were open, the focus and the message come back to where the work is.
  const place = `deciding ${location.pathname}`;
  const remember = () => {
    const open = [...document.querySelectorAll("details[open][hx-get]")].map((each) => each.getAttribute("hx-get"));
    const tick = document.activeElement.matches("[form=decide]") ? document.activeElement : last;
    sessionStorage[place] = JSON.stringify({ open, tick: tick?.value, index: ticks().indexOf(tick) });
  };
  document.addEventListener("click", ({ target }) => target.closest(".deciding .button") && remember());
  const message = document.querySelector("main > .notice.success");
  const saved = message && JSON.parse(sessionStorage[place] ?? "null");
  sessionStorage.removeItem(place);
  if (!saved || !inBar("form")) return;
  const line = inBar("[data-last]");
  if (line) {
    Object.assign(line, { className: "fill notice success", role: "status", textContent: message.textContent });
    message.remove();
  }
  const restore = () => {
    for (const each of document.querySelectorAll("details[hx-get]")) {
      if (saved.open.includes(each.getAttribute("hx-get"))) each.open = true;
    }
    const tick = ticks().find(({ value }) => value === saved.tick) ?? (saved.open.length ? null : ticks()[saved.index]);
    (tick ?? inBar(".primary") ?? inBar(".button")).focus();
  };
  const stop = new AbortController();
  for (const name of ["keydown", "pointerdown"]) addEventListener(name, () => stop.abort(), true);
  document.addEventListener("htmx:afterSettle", restore, { signal: stop.signal });
  addEventListener("load", restore, { signal: stop.signal });
})();
