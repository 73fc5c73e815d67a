// Choosing a citation opens its passage beside the text. Without scripts, the link leads to the same passage below.
const panel = document.getElementById("passage");
let chosen = null;

document.addEventListener("click", (event) => {
  const citation = event.target.closest("a.cite");
  if (!citation || !panel.showPopover) return;
  event.preventDefault();
  chosen?.classList.remove("chosen");
  chosen = citation.closest(".sentence") ?? citation;
  chosen.classList.add("chosen");
  const source = document.querySelector(citation.getAttribute("href")).cloneNode(true);
  panel.querySelector("div").replaceChildren(...source.children);
  panel.querySelector("footer").textContent = chosen.title;
  citation.focus(); // closing the panel comes back here
  panel.togglePopover(true);
  panel.querySelector("button").focus();
  const text = panel.querySelector("blockquote");
  text.scrollTop = panel.querySelector("mark").offsetTop - text.clientHeight / 4;
  chosen.scrollIntoView({ block: "nearest" });
});

panel.addEventListener("toggle", () => {
  if (!panel.matches(":popover-open")) chosen?.classList.remove("chosen");
});
