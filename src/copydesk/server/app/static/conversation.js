// The report page's script opens a source in the panel. This puts the original under it, with the same lines marked.
import { request } from "./live.js";

const LEGIBLE = 480; // pixels: the picture of a page that is narrower opens enlarged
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
  for (const frame of place.parentElement.querySelectorAll(".sheet, .frame, .source > .scroll")) reveal(frame);
  place.querySelector("details")?.setAttribute("open", ""); // of a verdict's lines, the closest
}

// Scrolls to the first marked line, clear of a table's headers.
function reveal(frame) {
  if (frame.matches(".sheet")) {
    frame.ariaPressed = frame.clientWidth < LEGIBLE;
    return centre(frame);
  }
  const line = frame.querySelector(".marked");
  if (!line) return;
  const [box, view] = [line, frame].map((each) => each.getBoundingClientRect());
  const covered = frame.matches(".frame") ? (line.closest("table")?.tHead?.offsetHeight ?? 0) : 0;
  frame.scrollBy(Math.max(0, box.right - view.right), box.top - view.top - covered - (view.height - covered) / 3);
}

new MutationObserver(() => pane.querySelectorAll("figure > .origin").forEach(loadOriginal)).observe(pane.querySelector("div"), {
  childList: true,
});

// A verdict has many lines of evidence, and each opens its own original. One that is folded keeps no link for Tab to stop at.
function toggleEvidence({ target }) {
  const place = target.querySelector(".origin");
  if (!place) return;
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
