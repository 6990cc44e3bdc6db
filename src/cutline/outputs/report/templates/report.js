// The report's filter and search.

const filters = document.querySelector(".filters");
const searchable = new Map();

// Only letters and digits count, as in the review's search. Capitals make one of "ß" and "ss".
const fold = (text) => text.normalize("NFKD").toUpperCase().replace(/[^\p{L}\p{N}]/gu, "");

function textOf(card) {
  if (!searchable.has(card)) {
    const parts = card.querySelectorAll(".words, bdi");
    searchable.set(card, [...parts].map((part) => fold(part.textContent)).join(" "));
  }
  return searchable.get(card);
}

function filter() {
  const show = filters.elements.show.value;
  const words = filters.elements.search.value.split(/\s+/).map(fold).filter(Boolean);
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
