// The bar of decisions: it counts the ticks, takes keys, and finds its place again after the page has reloaded.
(() => {
  const bar = document.querySelector(".deciding");
  if (!bar) return;
  const ticks = () => [...document.querySelectorAll("[form=decide]")].filter((tick) => tick.checkVisibility());
  const all = bar.querySelector("[data-tick-all]");
  let last = null;

  document.addEventListener("click", ({ target, shiftKey }) => {
    if (!all || (target !== all && !target.matches("[form=decide]"))) return;
    const shown = ticks();
    const [from, to] = [shown.indexOf(shiftKey && last ? last : target), shown.indexOf(target)].sort((a, b) => a - b);
    for (const tick of target === all ? shown : shown.slice(from, to + 1)) tick.checked = target.checked;
    if (target !== all) last = target;
    const count = document.querySelectorAll("[form=decide]:checked").length;
    bar.querySelector("output").value = `${count || "None"} ticked`;
    Object.assign(all, { checked: count >= shown.length, indeterminate: count > 0 && count < shown.length });
  });

  // A key counts only on a tick or in the bar. With nothing ticked, it is about the row that has the focus.
  document.addEventListener("keydown", (event) => {
    const { target, key } = event;
    const isTick = target.matches("[form=decide]");
    if (event.ctrlKey || event.metaKey || event.altKey || !(isTick || bar.contains(target))) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    const button = !event.repeat && bar.querySelector(`[aria-keyshortcuts="${CSS.escape(key.toLowerCase())}"]`);
    if (step && all) (ticks()[ticks().indexOf(target) + step] ?? target).focus();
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
  bar.addEventListener("click", ({ target }) => target.closest(".button") && remember());
  const message = document.querySelector("main > .notice.success");
  const saved = message && JSON.parse(sessionStorage[place] ?? "null");
  sessionStorage.removeItem(place);
  if (!saved) return;
  const line = bar.querySelector("[data-last]");
  if (line) {
    Object.assign(line, { className: "fill notice success", role: "status", textContent: message.textContent });
    message.remove();
  }
  const restore = () => {
    for (const each of document.querySelectorAll("details[hx-get]")) {
      if (saved.open.includes(each.getAttribute("hx-get"))) each.open = true;
    }
    const tick = ticks().find(({ value }) => value === saved.tick) ?? (saved.open.length ? null : ticks()[saved.index]);
    (tick ?? bar.querySelector(".primary") ?? bar.querySelector(".button")).focus();
  };
  const stop = new AbortController();
  for (const name of ["keydown", "pointerdown"]) addEventListener(name, () => stop.abort(), true);
  document.addEventListener("htmx:afterSettle", restore, { signal: stop.signal });
  addEventListener("load", restore, { signal: stop.signal });
})();
