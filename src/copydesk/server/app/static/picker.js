// The choice of documents. A page lists their names once, however many choices it has.
const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("đ", "d");

export function fillPicker(picker) {
  const list = picker.querySelector(".choices > div");
  const listed = new Set([...list.querySelectorAll("input")].map((box) => box.value));
  for (const option of document.getElementById("document-names").content.children) {
    if (listed.has(option.firstElementChild.value)) continue;
    list.appendChild(option.cloneNode(true)).firstElementChild.name = picker.dataset.name;
  }
}

function fillVisible(event) {
  for (const picker of event.target.closest("details")?.querySelectorAll(".picker:has([value=some]:checked)") ?? []) {
    fillPicker(picker);
  }
}

document.addEventListener("toggle", fillVisible, true);
document.addEventListener("change", (event) => event.target.type === "radio" && fillVisible(event));

document.addEventListener("input", ({ target }) => {
  if (!target.matches(".picker [type=search]")) return;
  const words = fold(target.value).split(/\s+/);
  for (const option of target.nextElementSibling.children) {
    option.hidden = !words.every((word) => fold(option.textContent).includes(word));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".picker [type=search]")) event.preventDefault();
});
