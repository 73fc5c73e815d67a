// Sorts and filters the rows. Only the first of them are in the document, so that 10,000 stay quick.
const PAGE = 100;
const language = document.documentElement.lang;
const collator = new Intl.Collator(language, { numeric: true });
const body = document.querySelector("tbody");
const headers = [...document.querySelectorAll("thead th")];
const [words, status, shown, more] = ["words", "status", "shown", "more"].map((id) => document.getElementById(id));
const rows = [...body.rows].map((element) => ({ element, text: null }));
let sorted = rows;
let limit = PAGE;

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("đ", "d");
const textOf = (cell) => (cell.querySelector("p") ?? cell).textContent.trim();

function keyOf(cell) {
  const key = cell.dataset.key ?? textOf(cell);
  return key !== "" && Number.isFinite(Number(key)) ? Number(key) : key;
}

// Numbers come before words and empty cells last, in both directions.
function compare(one, other, sign) {
  const [kind, otherKind] = [one, other].map((key) => (typeof key === "number" ? 0 : key ? 1 : 2));
  return kind - otherKind || sign * (kind ? collator.compare(one, other) : one - other);
}

function sortBy(header) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  for (const each of headers) each.ariaSort = each === header ? (sign > 0 ? "ascending" : "descending") : null;
  const keyed = rows.map((row) => ({ row, key: keyOf(row.element.cells[header.cellIndex]) }));
  sorted = keyed.sort((one, other) => compare(one.key, other.key, sign)).map(({ row }) => row);
  show(PAGE);
}

function matches(row, wanted) {
  if (status.value && row.element.dataset.status !== status.value) return false;
  if (wanted.length) row.text ??= fold([...row.element.cells].map(textOf).join("\n"));
  return wanted.every((word) => row.text.includes(word));
}

function show(most) {
  limit = most;
  const wanted = fold(words.value).split(/\s+/).filter(Boolean);
  const found = sorted.filter((row) => matches(row, wanted));
  const elements = found.slice(0, limit).map((row) => row.element);
  body.replaceChildren(...elements);
  for (const element of elements) element.hidden = false;
  more.hidden = found.length <= limit;
  const [count, total] = [elements.length, found.length].map((number) => number.toLocaleString(language));
  shown.value = found.length ? shown.dataset.text.replace("{shown}", count).replace("{total}", total) : shown.dataset.none;
}

for (const header of headers) header.firstElementChild.addEventListener("click", () => sortBy(header));
for (const control of [words, status]) control.addEventListener("input", () => show(PAGE));
more.addEventListener("click", () => {
  const first = limit;
  show(2 * limit);
  body.rows[first].tabIndex = -1;
  body.rows[first].focus();
});
addEventListener("beforeprint", () => show(rows.length));
show(PAGE);
