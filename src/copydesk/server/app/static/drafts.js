// What is typed into a form with `data-draft` is kept in the browser until it is sent, so closing the tab loses nothing.
const keyOf = (form) => `copydesk-draft ${form.dataset.draft}`;

export function saveDraft(form) {
  if (!form?.dataset.draft) return;
  localStorage.setItem(keyOf(form), JSON.stringify({ version: form.dataset.version, fields: [...new FormData(form)] }));
}

// Its fields as pairs of a name and a value, unless the server has since given the form other content.
export function loadDraft(form) {
  const draft = JSON.parse(localStorage.getItem(keyOf(form)));
  return draft && draft.version === form.dataset.version ? draft.fields : null;
}

export function dropDraft(form) {
  localStorage.removeItem(keyOf(form));
}

function restoreTexts() {
  for (const box of document.querySelectorAll("[data-draft] .composer textarea")) {
    box.value ||= new Map(loadDraft(box.form)).get(box.name) ?? "";
  }
}

document.addEventListener("input", (event) => saveDraft(event.target.form));
document.addEventListener("swapped", restoreTexts);
restoreTexts();
