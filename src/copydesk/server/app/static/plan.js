// Adding, moving and removing the sections of a plan.
import { loadDraft, saveDraft } from "./drafts.js";
import { fillPicker } from "./picker.js";

function addSection(form, key = `added${Date.now()}`) {
  const section = form.querySelector("template").content.firstElementChild.cloneNode(true);
  section.querySelector("[name=section]").value = key;
  section.querySelector(".picker").dataset.name = `${key}.files`;
  for (const field of section.querySelectorAll("[name^=NEW]")) field.name = field.name.replace("NEW", key);
  return form.querySelector("ol").appendChild(section);
}

function addColumn(section) {
  const last = [...section.querySelectorAll(".column")].at(-1);
  last.after(last.cloneNode(true));
  for (const field of last.nextElementSibling.querySelectorAll("input")) field.value = "";
  return last.nextElementSibling;
}

const ACTIONS = {
  add: (section, form) => addSection(form).querySelector(".headline"),
  column: (section) => addColumn(section).querySelector("input"),
  up: (section) => section.previousElementSibling?.before(section),
  down: (section) => section.nextElementSibling?.after(section),
  remove(section, form) {
    const next = (section.nextElementSibling ?? section.previousElementSibling)?.querySelector(".headline");
    section.remove();
    return next ?? form.querySelector("[data-do=add]");
  },
};

function limit(form) {
  form.querySelector("[data-do=add]").disabled = form.querySelector("ol").children.length >= form.dataset.most;
}

function restore(form) {
  const fields = loadDraft(form);
  if (!fields) return;
  const all = (name) => fields.filter((field) => field[0] === name).map((field) => field[1]);
  for (const key of all("section")) {
    const section = form.querySelector(`ol > :has([name=section][value="${key}"])`) ?? addSection(form, key);
    form.querySelector("ol").append(section);
    while (section.querySelectorAll(".column").length < all(`${key}.column`).length) addColumn(section);
    if (all(`${key}.files`).length) fillPicker(section.querySelector(".picker"));
  }
  for (const key of form.querySelectorAll("[name=section]")) {
    if (!all("section").includes(key.value)) key.parentElement.remove();
  }
  for (const name of new Set([...form.elements].map((field) => field.name).filter(Boolean))) {
    for (const [at, field] of form.querySelectorAll(`[name="${name}"]`).entries()) {
      if (field.matches("[type=radio], [type=checkbox]")) field.checked = all(name).includes(field.value);
      else field.value = all(name)[at] ?? "";
    }
  }
}

function prepare() {
  for (const form of document.querySelectorAll(".plan:not([data-ready])")) {
    form.dataset.ready = "";
    restore(form);
    limit(form);
  }
}

document.addEventListener("click", ({ target }) => {
  if (!target.dataset.do) return;
  const form = target.form;
  (ACTIONS[target.dataset.do](target.closest(".section"), form) ?? target).focus();
  limit(form);
  saveDraft(form);
});

// Enter in a heading must not approve the plan.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".plan input")) event.preventDefault();
});

document.addEventListener("swapped", prepare);
prepare();
