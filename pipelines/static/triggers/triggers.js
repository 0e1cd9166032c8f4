// Lists in a form: `data-add` names a template to append to the `data-rows` before it; `data-move` is up or out.
document.addEventListener("click", ({ target }) => {
  const { add, move } = target.closest("[data-add], [data-move]")?.dataset ?? {};
  if (add) {
    const rows = target.closest("fieldset").querySelector("[data-rows]");
    rows.append(document.getElementById(add).content.cloneNode(true));
    rows.lastElementChild.querySelector("select, input:not([type=hidden])").focus();
  }
  const row = target.closest("[data-row]");
  if (move === "out") row.remove();
  if (move === "up") row.previousElementSibling?.before(row);
});

// Under a module's box, say what the chosen one does and which options it has.
function explain(input) {
  const chosen = [...input.list.options].find(({ value }) => [input.value, `task:${input.value}`].includes(value));
  if (!input.nextElementSibling.matches("small")) input.after(document.createElement("small"));
  input.nextElementSibling.textContent = chosen?.label ?? "";
}
const MODULES = "input[list=actions], input[list=conditions]";
document.addEventListener("input", ({ target }) => target.matches(MODULES) && explain(target));
document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(MODULES).forEach(explain));
