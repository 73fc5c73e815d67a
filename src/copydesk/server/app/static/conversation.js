// The report page's script opens a source in the panel. This puts the original under it, with the same lines marked.
import { request } from "./live.js";

const pane = document.getElementById("passage");

async function loadOriginal(place) {
  if (place.ariaBusy) return;
  place.ariaBusy = "true";
  place.textContent = pane.dataset.loading;
  const { page, problem } = await request(place.dataset.source);
  const lines = [...place.closest("figure").querySelectorAll(".marked")].map((part) => part.dataset.line);
  place.replaceChildren(...(page ? page.body.childNodes : [problem]));
  place.ariaBusy = "false";
  for (const part of place.querySelectorAll("[data-line]")) {
    part.classList.toggle("marked", lines.includes(part.dataset.line) || (place.matches("details *") && part.dataset.line >= 0));
  }
  // Where the document itself has every line in view, the quotations above it only repeat them.
  for (const quotation of place.parentElement.querySelectorAll(".source:has(.whole) > :is(blockquote, .scroll)")) quotation.remove();
  for (const frame of place.querySelectorAll(".sheet, .frame")) reveal(frame);
}

function reveal(frame) {
  // On a narrow screen a whole page is too small to read.
  if (frame.matches(".sheet") && frame.clientWidth < 480) frame.ariaPressed = "true";
  centre(frame);
}

new MutationObserver(() => pane.querySelectorAll("figure > .origin").forEach(loadOriginal)).observe(pane.querySelector("div"), {
  childList: true,
});

// A verdict has many lines of evidence, and each opens its own original. One that is folded keeps no link for Tab to stop at.
function toggleEvidence({ target }) {
  const place = target.querySelector(".origin");
  if (target.open) return loadOriginal(place);
  place.replaceChildren();
  place.ariaBusy = null;
}
pane.addEventListener("toggle", toggleEvidence, true);

// The panel would close by going back in the history, which cancels whatever else the click began.
document.addEventListener(
  "click",
  ({ target }) => {
    if (pane.open && !pane.contains(target) && target.closest("button, a:not(.cite, .cell, .figure)")) hide();
  },
  true,
);

const opened = document.querySelector("[data-opened]");
if (opened && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  opened.scrollIntoView();
  opened.focus({ preventScroll: true });
}
