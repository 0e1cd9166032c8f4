// The template editor: point at a part of the page to make a rule for it, and change page without losing edits.
const rules = document.getElementById("rules");
const trial = document.getElementById("trial");
let picked = null;
let scrolled = { uri: "", top: 0 };

function pick(element) {
  if (!element) return;
  picked?.removeAttribute("data-picked");
  picked = element;
  picked.setAttribute("data-picked", "");
  const picker = document.getElementById("picker");
  picker.querySelectorAll("button, select").forEach((control) => (control.disabled = true));
  htmx.ajax("POST", rules.action, { source: rules, target: picker, values: { block: picked.dataset.block } });
}

function write(name, { add }) {
  const box = rules.elements[name];
  box.value = [add && box.value.trim(), document.getElementById("selector").value].filter(Boolean).join("\n");
  htmx.trigger(rules, "try");
}

// The frame runs no script of its own, so this one listens to it.
function watch(frame) {
  const page = frame.contentDocument;
  const kept = page.querySelector("[data-region=kept]")?.getBoundingClientRect().top ?? 0;
  const view = frame.contentWindow;
  view.scrollTo(0, scrolled.uri === rules.elements.uri.value ? scrolled.top : kept - view.innerHeight / 2);
  page.addEventListener("scroll", () => (scrolled = { uri: rules.elements.uri.value, top: view.scrollY }));
  page.addEventListener("click", (event) => {
    event.preventDefault();
    if (trial.querySelector("#picker")) pick(event.target.closest("[data-block]"));
  });
}

trial.addEventListener("load", ({ target }) => target.id === "source" && watch(target), true);
const first = document.getElementById("source");
if (first?.contentDocument.URL === "about:srcdoc" && first.contentDocument.readyState === "complete") watch(first);

trial.addEventListener("click", (event) => {
  const { uri, wider, set, append } = event.target.dataset;
  if (wider !== undefined) pick(picked.parentElement.closest("[data-block]"));
  if (set || append) write(set ?? append, { add: append });
  if (uri && rules.hasAttribute("hx-post")) {
    event.preventDefault();
    rules.elements.uri.value = uri;
    htmx.trigger(rules, "try");
    scrollTo(0, 0);
  }
});
trial.addEventListener("change", ({ target }) => target.id === "field" && target.value && write(target.value, { add: false }));

// Leaving asks first, unless the rules are as they were saved.
const hasEdits = () => [...rules.querySelectorAll("input[type=text], textarea")].some((box) => box.value !== box.defaultValue);
let leaving = false;
document.addEventListener("submit", ({ target }) => (leaving = target === rules || "confirm" in target.dataset));
addEventListener("beforeunload", (event) => !leaving && (hasEdits() || "unsaved" in rules.dataset) && event.preventDefault());
