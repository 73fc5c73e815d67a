// Keeps a page up to date. The server draws everything: this fetches the page again and swaps the parts that differ.
const HEADERS = { Accept: "text/html", "X-Requested-With": "fetch" };
const RETRY = 2000; // milliseconds
const drawn = new Map(); // by a part's id: its HTML as the server last gave it, before anyone typed or unfolded
let timer = 0;
let latest = 0;

// Resolves to { page } or { location } or { problem, code }. A problem is an element that says what to do.
export async function request(address, options = {}) {
  try {
    const response = await fetch(address, { headers: HEADERS, ...options });
    if (response.status === 204) return { location: response.headers.get("Location") };
    const page = new DOMParser().parseFromString((await response.text()).replace(/<style>.*<\/style>/s, ""), "text/html");
    if (response.ok) return { page };
    const problem = page.querySelector("main .problem");
    if (problem) return { problem, code: problem.parentElement.dataset.code };
  } catch {
    // The server has stopped, which the answer below says.
  }
  return { problem: document.getElementById("offline").content.firstElementChild.cloneNode(true) };
}

export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

export async function refresh() {
  const number = ++latest;
  const { page, problem } = await request(location.href);
  if (number !== latest) return;
  const notice = document.getElementById("connection");
  if (notice.textContent !== (problem?.textContent ?? "")) notice.replaceChildren(problem ?? "");
  if (page) swap(page);
  else schedule(RETRY);
}

// A part with `data-keep` stays for as long as that is the same, and only the parts within it are swapped.
export function swap(page, isForced = false) {
  document.title = page.title;
  for (const fresh of page.querySelectorAll("[data-part]")) {
    const shown = document.getElementById(fresh.id);
    const before = drawn.get(fresh.id);
    drawn.set(fresh.id, signature(fresh));
    if (shown && shown !== fresh && (isForced || before !== signature(fresh))) replace(shown, fresh);
  }
  document.dispatchEvent(new Event("swapped"));
  schedule();
}

const signature = (part) => part.dataset.keep ?? part.outerHTML;

function replace(shown, fresh) {
  const stops = (part) => [...part.querySelectorAll("a, button, summary")];
  const hadFocus = shown.contains(document.activeElement);
  const at = stops(shown).indexOf(document.activeElement);
  shown.replaceWith(fresh);
  if (fresh.dataset.announce && fresh.dataset.announce !== shown.dataset.announce) announce(fresh.dataset.announce);
  if (hadFocus) (stops(fresh)[at] ?? fresh.closest("[tabindex]")).focus({ preventScroll: true });
}

function schedule(wait = document.querySelector("[data-poll]")?.dataset.poll) {
  clearTimeout(timer);
  if (wait) timer = setTimeout(refresh, document.hidden ? 10 * wait : wait);
}

for (const part of document.querySelectorAll("[data-part]")) drawn.set(part.id, signature(part));
document.addEventListener("visibilitychange", () => schedule());
schedule();
