// Searching a list of tasks: in the palette, and on the Tasks tab.

const finder = document.querySelector("[data-finder]");
const [search, kind] = finder?.querySelectorAll(".filters > *") ?? [];
const shown = () => [...finder.querySelectorAll("[data-task]:not([hidden])")];
const words = () => search.value.toLowerCase().split(/\s+/).filter(Boolean);

export function find(text = search.value, wantedKind = kind.value) {
  if (search.value !== text) search.value = text;
  kind.value = wantedKind;
  for (const task of finder.querySelectorAll("[data-task]")) {
    const about = `${task.textContent} ${task.dataset.words}`.toLowerCase();
    task.hidden = !(words().every((word) => about.includes(word)) && [task.dataset.kind, ""].includes(kind.value));
    task.classList.remove("best");
  }
  for (const subject of finder.querySelectorAll("[data-subject]")) subject.hidden = !subject.querySelector("[data-task]:not([hidden])");
  finder.querySelector("[data-none]").hidden = shown().length > 0;
  if (words().length) best()?.classList.add("best");
}

// What Enter takes: a task that is named so or is known by that word, before one that only mentions the words.
function best() {
  const name = words().join("-");
  const isKnownBy = (known, test) => known.split(" ").some((word) => words().some((typed) => test(word, typed)));
  const tests = [
    ({ task }) => task === name,
    ({ firstFor }) => isKnownBy(firstFor, (word, typed) => word === typed),
    ({ task }) => task.startsWith(name),
    ({ firstFor }) => isKnownBy(firstFor, (word, typed) => word.startsWith(typed)),
    ({ task }) => task.includes(name),
    () => true,
  ];
  return tests.map((test) => shown().find(({ dataset }) => test(dataset))).find(Boolean);
}

const handleOf = (task) => task?.querySelector("summary") ?? task;

finder?.addEventListener("input", () => find());
finder?.addEventListener("keydown", (event) => {
  const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Enter" && event.target === search) handleOf(best())?.click();
  else if (way && event.target !== kind) (handleOf(shown()[shown().indexOf(event.target.closest("[data-task]")) + way]) ?? search).focus();
  else return;
  event.preventDefault();
});

// A link to a task opens its sheet.
const linked = document.getElementById(decodeURIComponent(location.hash.slice(1)));
linked?.closest(".sheet")?.setAttribute("open", "");
