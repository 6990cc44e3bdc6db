// A finished run. The service holds the records and saves each change; cards are fetched as they come near.

const AHEAD = 8;
const filters = document.querySelector(".filters");
const more = document.querySelector("#more");
let waiting = []; // the numbers of the photos still to show. A new filter makes a new list.
let loading = Promise.resolve();
let searchTimer;

desk.send = (number, record, change) => ask(`page/cards/${number}`, change);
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
    const { html, record } = await ask(`page/cards/${list[0]}`);
    if (list !== waiting) return;
    const card = parseCard(html);
    photos.set(card, { number: list.shift(), record, history: [] });
    cards.append(card);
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

document.querySelector("#download").addEventListener("submit", (event) => {
  event.preventDefault();
  download();
});
document.querySelector("#write")?.addEventListener("click", async () => {
  const written = document.querySelector("#written");
  written.textContent = "Writing…";
  const { lines } = await ask("page/write", {}).finally(() => (written.textContent = ""));
  written.textContent = lines.join("\n");
});

filter();
