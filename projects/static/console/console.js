// The console's few behaviours. Each is asked for by an attribute in the page.

// Unfold would take every file input for its own widget, and write into the field next to it.
HTMLInputElement.prototype.hasChangeListener = true;

// `data-dialog` on a link opens its page (see projects/base/dialog.html) over this one.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-dialog]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    htmx.ajax("GET", link.href, "#dialog");
  }
  event.target.closest("[data-close]")?.closest("dialog").close();
  const menu = event.target.closest(".menu");
  menu?.setAttribute("aria-expanded", menu.getAttribute("aria-expanded") === "false");
});

document.addEventListener("htmx:afterSwap", ({ detail: { target } }) => {
  if (target.id !== "dialog") return;
  if (!target.open) target.showModal();
  target.querySelector("[aria-invalid=true]")?.focus();
});

// A dialog that is refused says why on a page of its own.
document.addEventListener("htmx:responseError", ({ detail }) => {
  if (detail.target.id === "dialog") location.assign(detail.pathInfo.requestPath);
});

// `data-confirm` on a form or its button asks first.
document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// An element with an id and `data-live="SECONDS"` follows the server's page, until it arrives without that attribute.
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
      if (response.redirected || response.status === 404) return location.reload();
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      const atEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - 40;
      for (const region of regions) patch(region, fresh.getElementById(region.id) ?? region);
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
