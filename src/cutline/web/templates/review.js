// A finished run. Its file holds the decisions, and each change names the version of the record that it was meant for.

const AHEAD = 8;
const filters = document.querySelector(".filters");
const more = document.querySelector("#more");
const written = document.querySelector("#written");
const known = new Map(); // number -> photo. It outlives the photo's card, so that Undo outlives a filter.
let waiting = []; // the numbers of the photos still to show. A new filter makes a new list.
let loading = Promise.resolve();
let searchTimer;

// Undoing from before another tab's change would take that back too.
function forgetOutdated(photo, version) {
  if (version !== photo.version) undoable = undoable.filter((change) => change.photo !== photo);
}

function catchUp(photo, answer) {
  forgetOutdated(photo, answer.version);
  redraw(photo, answer, { whole: true });
}

desk.headers = { "Cutline-Run": written.dataset.run };
desk.send = async (photo, change) => {
  try {
    return await ask(`page/cards/${photo.number}?version=${photo.version}`, change);
  } catch (error) {
    if (!error.answer?.html) throw error;
    catchUp(photo, error.answer);
    desk.changed(error.answer);
    const draft = editing(photo.card);
    throw draft ? new Error(`${error.message} It reads “${captionOf(draft).text}” Your words are still in the box.`) : error;
  }
};
desk.changed = ({ counts }) => {
  for (const count of filters.querySelectorAll("[data-count]")) count.textContent = counts[count.dataset.count].toLocaleString("en");
  document.querySelector("#progress").textContent = counts.open ? `${counts.open.toLocaleString("en")} left to review` : "All reviewed";
};
desk.nextAfter = async (card) => {
  if (!card.nextElementSibling) await showMore();
  return card.nextElementSibling;
};

async function fetchCards(list) {
  for (let fetched = 0; fetched < AHEAD && list.length; fetched++) {
    const { html, record, version } = await ask(`page/cards/${list[0]}`);
    if (list !== waiting) return;
    const number = list.shift();
    const photo = known.get(number) ?? { number };
    forgetOutdated(photo, version);
    Object.assign(photo, { card: parseCard(html), record, version });
    known.set(number, photo);
    photos.set(photo.card, photo);
    offerUndo(photo);
    cards.append(photo.card);
  }
  more.hidden = !waiting.length;
}

function showMore() {
  const list = waiting;
  return (loading = loading.catch(() => {}).then(() => fetchCards(list)));
}

async function filter() {
  const query = () => new URLSearchParams(new FormData(filters)).toString();
  const asked = query();
  const answer = await ask(`page/order?${asked}`);
  if (asked !== query()) return;
  if (editing()) throw new Error("Save or cancel the open edit first.");
  waiting = answer.numbers;
  more.hidden = true;
  cards.replaceChildren();
  desk.changed(answer);
  const found = waiting.length ? `${plural(waiting.length, "photo")} found` : "No photos here.";
  document.querySelector("#matches").textContent = filters.elements.search.value || !waiting.length ? found : "";
  await showMore();
}

filters.addEventListener("input", ({ target }) => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(filter, target.type === "search" ? 250 : 0);
});
filters.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", async () => {
  const last = cards.lastElementChild;
  await showMore();
  visit(last?.nextElementSibling);
});
new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && showMore(), { rootMargin: "0px 0px 150% 0px" }).observe(more);

// What goes out comes from the file, so the page must agree with it first.
async function agree() {
  await saveOpenEdits();
  const shown = [...cards.children].map((card) => photos.get(card));
  const stale = await ask("page/stale", Object.fromEntries(shown.map(({ number, version }) => [number, version])));
  desk.changed(stale);
  if (!stale.numbers.length) return;
  for (const number of stale.numbers) {
    catchUp(known.get(number), await ask(`page/cards/${number}`));
    notify(known.get(number).card, "Another tab has changed this photo, which is now shown as it stands.");
  }
  throw new Error(`Nothing went out: another tab has changed ${plural(stale.numbers.length, "photo")} here. Look, and try again.`);
}

document.querySelector("#download").addEventListener("submit", async (event) => {
  event.preventDefault();
  await agree();
  download();
});
document.querySelector("#write")?.addEventListener("click", async () => {
  if (written.ariaBusy === "true") return;
  Object.assign(written, { textContent: "Writing…", ariaBusy: true });
  const { lines } = await agree()
    .then(() => ask("page/write", {}))
    .finally(() => Object.assign(written, { textContent: "", ariaBusy: false }));
  written.textContent = lines.join("\n");
  say("");
});

filter();
