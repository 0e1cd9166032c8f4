// Under a module's box, say what the chosen one does and which options it has.
function explain(input) {
  const chosen = [...input.list.options].find(({ value }) => [input.value, `task:${input.value}`].includes(value));
  if (!input.nextElementSibling.matches("small")) input.after(document.createElement("small"));
  input.nextElementSibling.textContent = chosen?.label ?? "";
}
const MODULES = "input[list=actions], input[list=conditions]";
document.addEventListener("input", ({ target }) => target.matches(MODULES) && explain(target));
document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(MODULES).forEach(explain));
