// A mark, a cell or a calculated figure opens a panel beside the text. Without scripts, its link leads to the same below.
const panel = document.getElementById("passage");
const content = panel.querySelector("div");
const closer = panel.querySelector("button");
let trigger = null;
let isGoingBack = false; // the browser takes a moment, in which the panel may open again

const split = (text) => (text ?? "").split(" ").filter(Boolean);

// What a link stands for: its cell, or its sentence and those before it that share its marks.
function claimsOf(link) {
  const claims = [link.closest(".sentence") ?? link];
  if (!link.matches(".cite")) return claims;
  const group = [...(link.closest("p, ul, ol")?.querySelectorAll(".sentence[data-state]") ?? [])];
  for (let at = group.indexOf(claims[0]) - 1; at >= 0 && !group[at].querySelector(".cite"); at--) claims.push(group[at]);
  return claims;
}

function copy(id, lines) {
  const figure = document.getElementById(id).cloneNode(true);
  figure.removeAttribute("id");
  for (const table of figure.querySelectorAll(".scroll")) table.tabIndex = 0;
  const parts = [...figure.querySelectorAll("[data-line]")];
  const named = parts.filter((part) => lines.includes(part.dataset.line));
  for (const part of named.length ? named : parts) part.classList.add("marked");
  return figure;
}

function show(link) {
  const claims = claimsOf(link);
  const lines = claims.flatMap((claim) => split(claim.dataset.lines));
  const ids = link.dataset.also ? split(link.dataset.also) : [link.hash.slice(1)];
  if (!panel.contains(link)) {
    unchoose();
    trigger = link;
    for (const claim of claims) claim.classList.add("chosen");
  }
  content.replaceChildren(...ids.map((id) => copy(id, lines)));
  for (const footer of panel.querySelectorAll("footer")) footer.hidden = footer.dataset.state !== claims[0].dataset.state;
  if (!panel.open) {
    if (!isGoingBack) enterHistory();
    panel.show();
  }
  closer.focus({ preventScroll: true });
  content.scrollTop = 0;
  content.querySelector(".source:first-child .marked")?.scrollIntoView({ block: "nearest" });
  content.querySelectorAll(".around, .sheet").forEach(centre);
  trigger.scrollIntoView({ block: "nearest" });
}

// An entry of its own lets Back close the panel. Going back must not scroll the page too.
function enterHistory() {
  history.scrollRestoration = "manual";
  history.pushState("panel", "");
}

// Scrolls a passage or the picture of a page to its marked line.
function centre(frame) {
  const line = frame.querySelector(".marked, :not(:has(.marked)) > [data-line]")?.getBoundingClientRect();
  const view = frame.getBoundingClientRect();
  if (line) frame.scrollBy(line.left - view.left - 16, line.top - view.top - view.height / 3);
}

function zoom(sheet) {
  sheet.setAttribute("aria-pressed", sheet.getAttribute("aria-pressed") !== "true");
  centre(sheet);
}

function unchoose() {
  for (const claim of document.querySelectorAll(".chosen")) claim.classList.remove("chosen");
}

function hide() {
  if (!panel.open) return;
  panel.close();
  unchoose();
  trigger.focus({ preventScroll: true });
}

function dismiss() {
  if (panel.open && history.state === "panel" && !isGoingBack) {
    isGoingBack = true;
    history.back();
  }
  hide();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.matches(".cite, .cell, .figure")) {
    event.preventDefault();
    show(link);
  } else if (panel.open && link?.matches("nav a")) {
    event.preventDefault();
    hide();
    location.replace(link.href);
  } else if (event.target.closest(".sheet")) {
    zoom(event.target.closest(".sheet"));
  } else if (event.target === closer || (panel.open && !panel.contains(event.target) && getSelection().isCollapsed)) {
    dismiss();
  }
});

document.addEventListener("keydown", (event) => {
  if (!panel.open) return;
  if (event.key === "Escape") dismiss();
  if (event.key === "Enter" && event.target.matches(".sheet")) zoom(event.target);
  if (event.key !== "Tab") return;
  event.preventDefault();
  const stops = [...panel.querySelectorAll("a, button, [tabindex]")];
  const at = stops.indexOf(document.activeElement);
  stops.at(event.shiftKey ? Math.max(at, 0) - 1 : (at + 1) % stops.length).focus();
});

addEventListener("popstate", () => {
  if (isGoingBack && panel.open) enterHistory();
  else hide();
  isGoingBack = false;
  setTimeout(() => panel.open || (history.scrollRestoration = "auto"));
});
