// Forms. Each is sent without leaving the page, so that an error appears beside it and nothing typed is lost.
import { dropDraft } from "./drafts.js";
import { refresh, request, swap } from "./live.js";
import "./picker.js";

export const { root } = document.documentElement.dataset;
localStorage.setItem("copydesk-root", root); // for locked.html

export function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

function confirm(question) {
  document.getElementById("confirm-text").textContent = question;
  return ask(document.getElementById("confirm"));
}

async function send(form, button) {
  const label = [...button.childNodes];
  const place = form.querySelector("[data-problem]") ?? document.getElementById("connection");
  const data = new FormData(form);
  const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
  form.ariaBusy = "true";
  if (button.dataset.busy) button.textContent = button.dataset.busy;
  place.replaceChildren();
  const answer = await request(button.getAttribute("formaction") ?? form.getAttribute("action"), { method: "POST", body });
  if (answer.problem) {
    place.replaceChildren(answer.problem);
    place.scrollIntoView({ block: "nearest" });
  } else {
    dropDraft(form);
    if (answer.page) {
      swap(answer.page, true);
      document.querySelector("[data-focus]")?.focus();
    } else if ("stay" in form.dataset) {
      await refresh();
    } else {
      form.reset();
      location.assign(answer.location);
    }
  }
  form.ariaBusy = null;
  button.replaceChildren(...label);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !(await confirm(form.dataset.confirm)))) return;
  send(form, event.submitter ?? form.querySelector("button:not([type=button])"));
});

// Where there is a keyboard, Enter sends a question and Shift+Enter breaks its line.
document.addEventListener("keydown", (event) => {
  const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing && matchMedia("(pointer: fine)").matches;
  if (!sends || !event.target.matches(".composer [name=question]")) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});

// A field that is folded away cannot say what is wrong with it.
document.addEventListener("invalid", (event) => event.target.closest("details")?.setAttribute("open", ""), true);

let typing = 0;
document.addEventListener("input", ({ target }) => {
  if (!target.matches(".search input")) return;
  clearTimeout(typing);
  typing = setTimeout(() => {
    history.replaceState(null, "", `?${new URLSearchParams({ find: target.value })}`);
    refresh();
  }, 150);
});
