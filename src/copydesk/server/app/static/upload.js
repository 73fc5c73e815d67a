// Adding documents. They go one at a time, so that one bad file costs only itself and a folder may be of any size.
import { ask, root } from "./app.js";
import { onDrop } from "./dropping.js";
import { announce, refresh, request } from "./live.js";

const form = document.getElementById("upload");
const meter = document.getElementById("adding");
const refused = document.getElementById("refused");
let queue = Promise.resolve();

const isHidden = (name) => /(^|\/)(\.|~\$)|(^|\/)(Thumbs\.db|desktop\.ini)$/i.test(name);

function listItem(text) {
  return Object.assign(document.createElement("li"), { textContent: text });
}

function refuse(text) {
  refused.querySelector("ul").append(listItem(text));
  refused.hidden = false;
}

// Resolves to those whose names are taken.
async function send(files, overwrite) {
  const taken = [];
  for (const [at, { name, file }] of files.entries()) {
    meter.firstChild.textContent = form.dataset.adding.replace("{done}", at + 1).replace("{total}", files.length);
    Object.assign(meter.lastChild, { max: files.length, value: at });
    if (file.size > form.dataset.megabytes * 1e6) {
      refuse(`${name}: ${form.dataset.tooLarge}`);
      continue;
    }
    const body = new FormData();
    body.append("files", file, name);
    body.append("overwrite", overwrite);
    const { problem, code } = await request(`${root}/documents`, { method: "POST", body });
    if (code === "exists") taken.push({ name, file });
    else if (problem) refuse(`${name}: ${problem.querySelector("p").textContent}`);
    if (at % 10 === 0) refresh();
  }
  return taken;
}

async function add(found) {
  const files = found.filter(({ name }) => !isHidden(name));
  refused.hidden = true;
  refused.querySelector("ul").replaceChildren();
  if (!files.length) return refuse(form.dataset.nothing);
  meter.hidden = false;
  announce(form.dataset.adding.replace("{done}", 1).replace("{total}", files.length));
  const taken = await send(files, false);
  if (taken.length) {
    const dialog = document.getElementById("overwrite");
    dialog.querySelector("ul").replaceChildren(...taken.map(({ name }) => listItem(name)));
    refresh();
    meter.hidden = true;
    meter.hidden = !(await ask(dialog));
    if (!meter.hidden) await send(taken, true);
  }
  await refresh();
  meter.hidden = true;
}

// The files in and under an entry. A folder gives its entries a hundred or so at a time.
async function walk(entry) {
  const name = entry.fullPath.slice(1);
  const call = (object, method) => new Promise((resolve, reject) => object[method](resolve, reject));
  if (entry.isFile) return [{ name, file: await call(entry, "file") }];
  const reader = entry.createReader();
  const found = [];
  for (let some; !isHidden(name) && (some = await call(reader, "readEntries")).length; ) {
    found.push(...(await Promise.all(some.map(walk))).flat());
  }
  return found;
}

function enqueue(finding) {
  queue = queue.then(async () => add(await finding)).catch(() => refuse(form.dataset.nothing));
}

form.addEventListener("change", ({ target }) => {
  enqueue([...target.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
  target.value = "";
});

onDrop((dropped) => {
  const items = [...dropped.items].filter((item) => item.kind === "file");
  const loose = (file) => [{ name: file.name, file }]; // such as an attachment, which is on no disk
  const found = items.map((item) => (item.webkitGetAsEntry() ? walk(item.webkitGetAsEntry()) : loose(item.getAsFile())));
  enqueue(Promise.all(found).then((lists) => lists.flat()));
});

addEventListener("beforeunload", (event) => meter.hidden || event.preventDefault());
