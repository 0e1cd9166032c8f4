// The design screen's gestures. A button names its gesture in `data-do`, and a control its edit in `data-edit`.
import { annotate, onSaveKey, openEditor } from "./editor.js";
import { find } from "./finder.js";
import { flush, follow, hasUnsent, isBusy, post, redo, screen, send, type, undo, wouldLose } from "./session.js";

const $ = (id) => document.getElementById(id);
const builder = $("builder");
const placeOf = (element) => +element.closest("[data-place]").dataset.place;

// Steps

function reveal(focused = $(`choose-${screen.state.place}`)) {
  focused?.closest("details")?.setAttribute("open", "");
  focused?.focus({ preventScroll: true });
  focused?.closest(".step").scrollIntoView({ block: "nearest" });
  focused?.scrollIntoView({ block: "nearest" });
  // Only the graph's own pane may scroll for it.
  const [box, pane] = [document.querySelector(".drawing .selected"), $("graph")];
  const offset = box ? box.getBoundingClientRect().top - pane.getBoundingClientRect().top : 0;
  if (offset < 0 || offset > pane.clientHeight - 60) pane.scrollTop += offset - pane.clientHeight / 2;
}

function choose(place) {
  const visit = document.querySelector(`.trail [data-of="${place}"]`)?.dataset.visit ?? screen.state.visit;
  return send({ place, visit });
}

async function restructure(action, place, fields = {}) {
  await send({ action, place, ...fields });
  reveal();
}

let addAfter = -1;

const gestures = {
  choose: (button) => choose(placeOf(button) === screen.state.place ? -1 : placeOf(button)).then(() => reveal($(button.id))),
  duplicate: (button) => restructure("duplicate", placeOf(button)),
  remove: (button) => restructure("remove", placeOf(button)),
  drop: (button) => restructure("option", placeOf(button), { name: button.closest("[data-name]").dataset.name }),
  move: (button) => send(() => ({ action: "move", value: screen.state.place + +button.dataset.by })).then(() => reveal($(button.id))),
  undo,
  redo,
  palette(button) {
    addAfter = placeOf(button);
    find("", "");
    $("palette").showModal();
    $("palette").querySelector(".offers").scrollTop = 0;
    $("palette").querySelector("input").focus();
  },
  async add(button) {
    $("palette").close();
    await send({ action: "add", place: addAfter, name: button.dataset.task });
    reveal(document.querySelector(".open [aria-invalid]") ?? undefined);
  },
  async seek(button) {
    if (!$("xml").hidden || placeOf(button) < 0) {
      if (!+button.dataset.line) return;
      await show("xml");
      editor.gotoLine(+button.dataset.line);
      return editor.focus();
    }
    const { option } = button.dataset;
    await choose(placeOf(button));
    reveal($(`option-${option}`) ?? undefined);
  },
  async save(button) {
    const saved = await send({ over: button?.dataset.over, copy: button?.dataset.copy, grant: button?.dataset.grant }, { to: "save" });
    if ($("notices").children.length) scrollTo(0, 0);
    if (button && document.activeElement === document.body) $("save").focus(); // It was a notice's, which has gone.
    return saved;
  },
  play: async () => (await gestures.save()) && $("play")?.click(),
  stop: (button) => post(button.dataset.url).finally(() => send({}, { following: true })),
  reset: (button) => post(button.dataset.url).finally(() => send()),
  visit: (button) => send({ visit: Math.max(button.dataset.visit, 0) }, { following: true }),
};

document.addEventListener("click", async (event) => {
  const box = event.target.closest('a[href^="#step-"]');
  const button = event.target.closest("[data-do], [data-show]");
  if (box) {
    event.preventDefault();
    await Promise.all([show("design"), choose(box.getAttribute("href").slice("#step-".length))]);
    reveal();
  } else if (button?.dataset.show) show(button.dataset.show);
  else if (button) gestures[button.dataset.do](button);
  else if (event.target === $("palette")) $("palette").close();
});

function entered(control, holder) {
  const choices = [...holder.querySelectorAll("input[type=checkbox][value]")];
  if (choices.length) return choices.filter(({ checked }) => checked).map(({ value }) => value);
  return control.type === "checkbox" ? control.checked : control.value;
}

function onEntry({ target: control, type: moment }) {
  const holder = control.closest("[data-edit]");
  if (!holder || moment !== (holder.dataset.when ?? "input")) return;
  if (control.matches("select[data-edit=wire]") && control.value === "new") return control.nextElementSibling.focus();
  const edit = { action: holder.dataset.edit, place: placeOf(control), name: holder.dataset.name, value: entered(control, holder) };
  if (control.matches(".new-bin")) edit.value = `bin:${edit.value}`;
  type(control, edit);
  // The form is made anew, so that its list has the bin.
  if (control.matches(".new-bin")) return send().then(() => $(control.previousElementSibling.id)?.focus());
  if (moment === "change" || control.matches("select, [type=checkbox]")) flush();
}
builder.addEventListener("input", onEntry);
builder.addEventListener("change", onEntry);

// Sortable, which Alpine's x-sort runs, sends this when a step is dropped.
$("steps").addEventListener("update", ({ oldIndex, newIndex }) => restructure("move", oldIndex, { value: newIndex }));

document.addEventListener("keydown", (event) => {
  const way = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const onStep = event.target.matches("#design .choose");
  const editable = $("save") && !event.target.closest("input, textarea, .code, dialog");
  if (onStep && way && !event.altKey) $(`choose-${placeOf(event.target) + way}`)?.focus();
  else if (onStep && way && editable && placeOf(event.target) >= 0) {
    // Asked in its turn, since an earlier press may still be moving the step.
    const from = () => placeOf(document.activeElement.closest("[data-place]") ?? event.target);
    send(() => ({ action: "move", place: from(), value: from() + way })).then(() => reveal());
  } else if (onStep && event.key === "Delete" && editable && placeOf(event.target) >= 0) gestures.remove(event.target);
  else if (event.key?.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && editable) (event.shiftKey ? redo : undo)();
  else return;
  event.preventDefault();
});

// Panes

let editor, opening, mirroring;

async function show(name) {
  for (const button of document.querySelector(`[data-show=${name}]`).parentElement.children) {
    button.ariaPressed = button.dataset.show === name;
    $(button.dataset.show).hidden = button.dataset.show !== name;
  }
  if (name === "design" && editor) await send(); // The forms must show what was typed as XML.
  if (name === "xml") await (opening ??= openXml());
  if (name === "xml") editor.resize();
  if (name === "preview") keepPreviewFresh();
}

async function openXml() {
  editor = await openEditor($("xml").querySelector(".code"), "xml", "XML", screen.state.source);
  editor.on("change", () => mirroring || type(editor, () => ({ source: editor.getValue() })));
  mirror();
}

function mirror(typing) {
  if (!editor || isBusy() || hasUnsent()) return;
  if (typing !== editor && editor.getValue() !== screen.state.source) {
    mirroring = true;
    editor.session.setValue(screen.state.source);
    mirroring = false;
  }
  annotate(editor, screen.problems);
}

// Preview

const pin = $("pin");
let previewed = null; // The file and the pin of the last preview.

async function runPreview(pinned = Object.fromEntries(new FormData(pin)), visit = null) {
  const fields = () => {
    previewed = { source: screen.state.source, pinned };
    return { ...pinned, visit };
  };
  await send(fields, { to: "preview" });
}

// A stored document is simply previewed again. What would be fetched anew waits for the button.
function keepPreviewFresh() {
  if (!pin) return;
  const stale = previewed && previewed.source !== screen.state.source;
  const repeatable = stale && screen.valid && ["stored", "source"].includes(previewed.pinned.start);
  $("stale").hidden = !stale || repeatable || !screen.state.preview;
  if (repeatable && !$("preview").hidden && !isBusy() && !screen.previewing) runPreview(previewed.pinned, screen.state.visit);
}

pin?.addEventListener("submit", (event) => {
  event.preventDefault();
  runPreview();
});
pin?.elements.start.addEventListener("change", ({ target }) => (pin.elements.uri.hidden = ["first", "row"].includes(target.value)));

// The whole

builder.addEventListener("redrawn", ({ detail }) => {
  mirror(detail.typing);
  keepPreviewFresh();
});
$("project")?.addEventListener("change", ({ target }) => {
  previewed = null;
  send({ project: target.value, job: null, preview: null });
});
builder.addEventListener("redrawn", () => {
  if (!hasUnsent() || !$("save")) return;
  Object.assign($("save"), { textContent: "Save", className: "button primary" }).dataset.icon = "save";
});
if ($("save")) onSaveKey(() => {
  document.activeElement.dispatchEvent(new Event("change", { bubbles: true }));
  gestures.save();
});
addEventListener("beforeunload", (event) => wouldLose() && event.preventDefault());

if (pin && screen.state.item) show("preview").then(() => runPreview());
follow();
