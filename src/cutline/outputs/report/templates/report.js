// The report's filter and search.

const filters = document.querySelector(".filters");
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = new Map();

function textOf(card) {
  if (!searchable.has(card)) {
    const parts = card.querySelectorAll("h2, .words, .signs bdi");
    searchable.set(card, fold([...parts].map((part) => part.textContent).join(" ")));
  }
  return searchable.get(card);
}

function filter() {
  const show = filters.elements.show.value;
  const words = fold(filters.elements.search.value).split(/\s+/).filter(Boolean);
  let shown = 0;
  for (const card of cards.children) {
    card.hidden = (show && card.dataset.status !== show) || !words.every((word) => textOf(card).includes(word));
    shown += !card.hidden;
  }
  const summary = `${shown.toLocaleString("en")} of ${cards.children.length.toLocaleString("en")} photos shown`;
  document.querySelector("#matches").textContent = show || words.length ? summary : "";
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
