// The document to check is a file that is chosen or dropped, or one of the documents: whichever came last.
import { onDrop } from "./dropping.js";

const picked = document.getElementById("picked");
const [file, existing] = ["file", "name"].map((name) => document.querySelector(`main [name=${name}]`));
const invitation = picked?.textContent;

function show() {
  picked.textContent = file.files[0]?.name ?? (existing.value || invitation);
  file.setCustomValidity(file.files[0]?.size > file.dataset.megabytes * 1e6 ? file.dataset.tooLarge : "");
  file.reportValidity();
}

function takeFile() {
  existing.value = "";
  show();
}

file?.addEventListener("change", takeFile);
existing?.addEventListener("change", () => {
  file.value = "";
  show();
});
onDrop((dropped) => {
  if (dropped.items[0].webkitGetAsEntry()?.isDirectory) return;
  const first = new DataTransfer();
  first.items.add(dropped.files[0]);
  file.files = first.files;
  takeFile();
});
