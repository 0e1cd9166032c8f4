// The unsaved pipeline, and its traffic with the server. Each request carries the whole file, and is answered with
// the file as edited and the screen as redrawn. Requests go one at a time, so each builds on the answer before it.

const builder = document.getElementById("builder");
const TYPING_PAUSE = 120;

export let screen = JSON.parse(document.getElementById("state").textContent);
const past = [];
const future = [];
let lastEdited = null; // Typing on in one control is one step to undo.
let epoch = 0;
let queue = Promise.resolve();
let waiting = 0;
let typed = null;
let unheard = false;
const undelivered = new Map(); // What was typed and did not reach the server, by control. It is sent again.
let timer;

const untouched = screen.state.source;
export const isBusy = () => waiting > 0 || typed !== null;
export const hasUnsent = () => typed !== null || undelivered.size > 0;
export const wouldLose = () => hasUnsent() || (screen.unsaved && screen.state.source !== untouched);

export function post(url, fields = {}) {
  const body = new URLSearchParams();
  for (const [name, value] of Object.entries(fields)) for (const each of [value].flat()) if (each != null) body.append(name, each);
  // Logging in again, in another tab, changes the token.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? builder.querySelector("[name=csrfmiddlewaretoken]").value;
  return fetch(url, { method: "POST", body, headers: { "X-CSRFToken": token } });
}

// `fields` may be a function, to be asked when its turn comes. Resolves to whether the server did what was asked.
//   to: the request. typing: the control that is being typed into. following: only what follows a job is redrawn.
export function send(fields = {}, { to = "redraw", typing = null, following = false, undoing = false } = {}) {
  if (!following) {
    const again = [...undelivered].filter(([control]) => control !== typed?.control && control !== typing);
    undelivered.clear();
    for (const [control, entered] of again) send(entered, { typing: control });
    flush();
  }
  waiting += 1;
  builder.ariaBusy = true;
  return (queue = queue.then(async () => {
    try {
      if (!typing && !following && to === "redraw") epoch += 1;
      const given = typeof fields === "function" ? fields() : fields;
      const response = await post(builder.dataset[to], { ...screen.state, epoch, ...given });
      const before = screen.state.source;
      screen = await response.json();
      if (screen.state.source !== before && !undoing) remember(before, typing);
      redraw(following);
      unheard = false;
      undelivered.delete(typing);
    } catch {
      unheard = true;
      if (typing) undelivered.set(typing, fields);
    }
    waiting -= 1;
    builder.ariaBusy = isBusy();
    document.getElementById("unheard").hidden = !unheard && !undelivered.size;
    builder.dispatchEvent(new CustomEvent("redrawn", { detail: { typing } }));
    follow();
    return !unheard && !screen.refused;
  }));
}

// Send when the typing pauses, or before anything else is sent.
export function type(control, fields) {
  if (typed?.control !== control) flush();
  clearTimeout(typed?.timer);
  typed = { control, fields, timer: setTimeout(flush, TYPING_PAUSE) };
  builder.ariaBusy = true;
}

export function flush() {
  if (!typed) return;
  const { control, fields, timer } = typed;
  clearTimeout(timer);
  typed = null;
  send(fields, { typing: control });
}

function remember(source, control) {
  if (!control || control !== lastEdited) past.push(source);
  future.length = 0;
  lastEdited = control;
}

function travel(from, to) {
  const earlier = () => {
    if (!from.length) return {};
    to.push(screen.state.source);
    lastEdited = null;
    return { source: from.pop() };
  };
  return send(earlier, { undoing: true });
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);

function redraw(following) {
  const focused = document.activeElement;
  const fresh = Object.assign(document.createElement("template"), { innerHTML: screen.html }).content;
  for (const [id, stack] of Object.entries({ undo: past, redo: future })) fresh.getElementById(id)?.toggleAttribute("disabled", !stack.length);
  for (const part of [...fresh.children]) {
    const old = document.getElementById(part.id);
    if (old && (!following || "follows" in part.dataset)) patch(old, part);
  }
  if (!focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
  const name = document.getElementById("name");
  document.title = document.title.replace(name.textContent, () => screen.name);
  name.textContent = screen.name;
  if (screen.address && !screen.state.job) history.replaceState(null, "", screen.address);
}

// Keep asking while a job or a preview is under way.
export function follow() {
  clearTimeout(timer);
  if (!(screen.playing || screen.previewing)) return;
  const ask = () => (document.hidden || isBusy() ? follow() : send({}, { following: true }));
  timer = setTimeout(ask, screen.previewing && !unheard ? 200 : 1000);
}
