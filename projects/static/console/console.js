// The console's few behaviours. Each is asked for by an attribute in the page.

// Unfold would take every file input for its own widget, and write into the field next to it.
HTMLInputElement.prototype.hasChangeListener = true;

// Unfold hides the page until Alpine has started, by when the browser may have given up on `autofocus`.
addEventListener("load", () => document.activeElement === document.body && document.querySelector("[autofocus]")?.focus());

// `data-dialog` on a link opens its page (see projects/base/dialog.html) over this one.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-dialog]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    htmx.ajax("GET", link.href, "#dialog");
  }
  event.target.closest("[data-close]")?.closest("dialog")?.close();
  const menu = event.target.closest(".menu");
  menu?.setAttribute("aria-expanded", menu.getAttribute("aria-expanded") === "false");
});

document.addEventListener("htmx:afterSwap", ({ detail: { target } }) => {
  if (target.id !== "dialog") return;
  if (!target.open) target.showModal();
  (target.querySelector("[aria-invalid=true], [autofocus]") ?? firstToFill(target))?.focus();
  target.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  target.onclose = () => target.querySelector("[data-reload-on-close]") && location.reload();
});

// The first key must not change a project that came chosen, nor a group of radio buttons.
function firstToFill(dialog) {
  const controls = dialog.querySelectorAll(":is(input, select, textarea):enabled:not([type=radio]:not(:checked))");
  return [...controls].find((control) => control.checkVisibility() && !(control.name === "project" && control.value));
}

// A dialog that cannot be opened says why on a page of its own. One that cannot be saved keeps what was typed.
function explainFailure({ detail: { target, elt: form, xhr, pathInfo } }) {
  if (target.id !== "dialog") return;
  if (!target.contains(form)) return location.assign(pathInfo.requestPath);
  const said = new DOMParser().parseFromString(xhr.responseText, "text/html").getElementById("problem")?.textContent;
  const reason = { 0: "The server did not answer.", 413: "It is too large." }[xhr.status] ?? `The server failed, with error ${xhr.status}.`;
  const notice = Object.assign(document.createElement("p"), { id: "failure", className: "notice error", role: "alert" });
  notice.textContent = `That did not go through. ${said ?? reason} What you typed is still here.`;
  document.getElementById("failure")?.remove();
  form.querySelector(":scope > .row.end").before(notice);
  notice.scrollIntoView({ block: "nearest" });
  form.ariaBusy = null;
}
for (const failure of ["responseError", "sendError", "sendAbort", "timeout"]) document.addEventListener(`htmx:${failure}`, explainFailure);

// A form is sent once, however often its button is pressed. `data-confirm` on it or its button asks first.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) return event.preventDefault(), event.stopPropagation();
  // Logging in again, in another tab, has changed the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token && form.elements.csrfmiddlewaretoken) form.elements.csrfmiddlewaretoken.value = token;
  form.ariaBusy = "true";
  if (!form.closest("dialog")) setTimeout(() => (form.ariaBusy = null), 15000); // Its loading may have been stopped.
}, true);
addEventListener("pageshow", () => document.querySelectorAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// `data-reset` on a button holds the value to put back in the control of its field.
document.addEventListener("click", ({ target }) => {
  const value = target.closest("[data-reset]")?.dataset.reset;
  if (value === undefined) return;
  const controls = target.closest(".field").querySelectorAll("input, select, textarea");
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = value.split("\n").includes(control.value);
    else control.value = value;
  }
  controls[0].focus();
  target.parentElement.remove();
});

// `data-max-bytes` on a file input refuses a larger file before it is sent.
document.addEventListener("change", ({ target }) => {
  const { maxBytes } = target.dataset;
  if (maxBytes) target.setCustomValidity([...target.files].some(({ size }) => size > maxBytes) ? `The file is larger than ${maxBytes / 2 ** 20} MB.` : "");
});

// Lists in a form: `data-add` names a template to append to the `data-rows` before it; `data-move` is up, down or out.
document.addEventListener("click", ({ target }) => {
  const { add, move } = target.closest("[data-add], [data-move]")?.dataset ?? {};
  if (add) {
    const rows = target.closest("fieldset").querySelector("[data-rows]");
    rows.append(document.getElementById(add).content.cloneNode(true));
    rows.lastElementChild.querySelector("select, input:not([type=hidden])").focus();
  }
  const row = target.closest("[data-row]");
  if (move === "out") {
    const neighbour = row.nextElementSibling ?? row.previousElementSibling;
    (neighbour?.querySelector("[data-move=out]") ?? row.closest("fieldset")?.querySelector("[data-add]"))?.focus();
    row.remove();
  }
  // It is the neighbour that moves, so that the button keeps the focus.
  if (move === "up" && row.previousElementSibling) row.after(row.previousElementSibling);
  if (move === "down" && row.nextElementSibling) row.before(row.nextElementSibling);
});

// Leaving a form with `data-warns-unsaved` asks first if it has been edited, or if that is "now".
const entered = (form) => String(new URLSearchParams(new FormData(form)));
addEventListener("DOMContentLoaded", () => {
  for (const form of document.querySelectorAll("[data-warns-unsaved]")) {
    let saved = form.dataset.warnsUnsaved ? null : entered(form);
    form.addEventListener("submit", () => (saved = entered(form)));
    addEventListener("beforeunload", (event) => entered(form) !== saved && event.preventDefault());
  }
});

// `data-options-in` on a control that names a module is the name of its `data-options` editor, which follows it.
document.addEventListener("input", async ({ target }) => {
  if (!target.dataset.optionsIn) return;
  const editor = () => target.closest("[data-row], form").querySelector(`[data-options="${target.dataset.optionsIn}"]`);
  const { options: name, label, url } = editor().dataset;
  const body = new URLSearchParams({ name, label, module: target.value, csrfmiddlewaretoken: target.form.elements.csrfmiddlewaretoken.value });
  for (const each of editor().querySelectorAll("[name]")) if (each.type !== "checkbox" || each.checked) body.append(each.name, each.value);
  const response = await fetch(url, { method: "POST", body });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("[data-options]");
  if (fresh && body.get("module") === target.value && fresh.dataset.task !== editor().dataset.task) editor().replaceWith(fresh);
});
document.addEventListener("click", ({ target }) => target.closest("[data-do=drop]")?.closest("[data-option]")?.remove());

// A reload would cancel a click: one that is being made, or one whose page or dialog has yet to arrive.
// The wait has an end, since a download or a stopped load never leaves the page.
let clickEnds = 0;
for (const [type, wait] of [["pointerdown", 1000], ["beforeunload", 15000]]) {
  addEventListener(type, () => (clickEnds = Math.max(clickEnds, performance.now() + wait)));
}
const mayReload = () => performance.now() > clickEnds && !document.querySelector("dialog[open], .htmx-request");

// An element with an id and `data-live="SECONDS"` follows the server's page, until it arrives without that attribute.
// With `data-then-reload` the page is then loaded anew, for its buttons and scripts.
// A page that is slow to make is asked for less often, which leaves the server's time to the jobs.
async function refresh(lastCost = 0) {
  const regions = [...document.querySelectorAll("[data-live]")];
  if (!regions.length) return;
  const interval = 1000 * Math.min(...regions.map((region) => +region.dataset.live || 1));
  await new Promise((wake) => setTimeout(wake, Math.max(interval, Math.min(4 * lastCost, 10000))));
  const started = performance.now();
  if (!document.hidden && !document.querySelector("dialog[open]")) {
    try {
      const response = await fetch(location.href, { headers: { "X-Refresh": "1" } });
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      const hasEnded = response.ok && regions.some(({ id, dataset }) => "thenReload" in dataset && !fresh.getElementById(id)?.dataset.live);
      if (hasEnded || response.redirected || response.status === 404) return mayReload() ? location.reload() : refresh();
      const atEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - 40;
      for (const region of regions) patch(region, fresh.getElementById(region.id) ?? region);
      htmx.process(document.body);
      if (atEnd && document.querySelector("[data-tail]")) scrollTo(0, document.documentElement.scrollHeight);
      document.getElementById("offline").hidden = response.ok;
    } catch {
      document.getElementById("offline").hidden = false;
    }
  }
  refresh(performance.now() - started);
}

// Change a node in place, so that focus, selection and open details survive.
function patch(node, fresh) {
  if (node.isEqualNode(fresh) || (node === document.activeElement && node.matches("input, select, textarea"))) return;
  if (node.nodeName !== fresh.nodeName || node.id !== fresh.id || !(node instanceof Element)) return node.replaceWith(fresh);
  for (const name of node.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (name !== "open" && node.getAttribute(name) !== value) node.setAttribute(name, value);
  const [olds, news] = [[...node.childNodes], [...fresh.childNodes]];
  news.forEach((child, index) => (olds[index] ? patch(olds[index], child) : node.append(child)));
  olds.slice(news.length).forEach((child) => child.remove());
}

document.addEventListener("DOMContentLoaded", () => {
  if (document.querySelector("[data-tail]")) requestAnimationFrame(() => scrollTo(0, document.documentElement.scrollHeight));
  refresh();
});
