// Lights up a word's evidence, and moves through the cards by key. Nothing here writes markup.

const SOURCES = "mark, [data-box]";
const cards = document.querySelector("#cards");
let pointedAt = null;
let litCard = null;

const numbers = (text) => text.split(" ").map(Number);
const signsOf = (card) => [...card.querySelectorAll(".signs button")];

function darken(card) {
  card.querySelector(".spot")?.setAttribute("hidden", "");
  card.querySelector(".note").textContent = "";
  for (const element of card.querySelectorAll(".lit")) element.classList.remove("lit", "exact");
}

function lightBox(card, box) {
  signsOf(card).find((sign) => sign.dataset.box === box)?.classList.add("lit");
  const spot = card.querySelector(".spot");
  if (!spot) return;
  const [left, top, right, bottom] = numbers(box).map((fraction) => fraction * 100);
  Object.assign(spot.style, { left: `${left}%`, top: `${top}%`, width: `${right - left}%`, height: `${bottom - top}%` });
  spot.hidden = false;
}

function lightSentence(card, { sentence, span }) {
  const story = card.querySelector(".story");
  const within = (range) => {
    const [start, end] = numbers(range);
    return [...story.children].filter((piece) => start <= piece.dataset.at && piece.dataset.at < end);
  };
  const pieces = within(sentence);
  for (const piece of pieces) piece.classList.add("lit");
  for (const piece of within(span)) piece.classList.add("lit", "exact");
  story.closest("details").open = true;
  // Only the article scrolls: moving the page would pull the word from under the pointer.
  if (pieces.length) story.scrollTop = pieces[0].offsetTop - story.clientHeight / 4;
}

function light(source) {
  if (litCard) darken(litCard);
  litCard = source?.closest(".card");
  if (!litCard) return;
  if (source.dataset.box) lightBox(litCard, source.dataset.box);
  if (source.dataset.sentence) lightSentence(litCard, source.dataset);
  const note = document.getElementById(source.getAttribute("aria-describedby"));
  litCard.querySelector(".note").textContent = note?.textContent ?? "";
}

function point(source) {
  if (source === pointedAt) return;
  pointedAt = source;
  light(source ?? document.activeElement.closest(SOURCES));
}

cards.addEventListener("pointermove", (event) => point(event.target.closest(SOURCES)));
cards.addEventListener("pointerleave", () => point(null));
cards.addEventListener("focusin", (event) => light(event.target.closest(SOURCES)));
cards.addEventListener("focusout", () => light(null));

function neighbour(card, step) {
  do card = step > 0 ? card.nextElementSibling : card.previousElementSibling;
  while (card?.hidden);
  return card;
}

function visit(card) {
  card?.focus({ preventScroll: true });
  card?.scrollIntoView({ block: "start" });
}

// The signs are one tab stop, and the arrow keys move among them.
function moveAmongSigns(sign, key) {
  const signs = signsOf(sign.closest(".card"));
  const at = signs.indexOf(sign);
  const next = signs[{ ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: signs.length - 1 }[key]];
  if (!next) return false;
  sign.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
  return true;
}

// Letter keys act only while the focus is in a card and outside its text fields.
function shortcut(event) {
  const typing = event.target.matches("input, textarea, select");
  return typing || event.ctrlKey || event.metaKey || event.altKey ? null : event.key.toLowerCase();
}

cards.addEventListener("keydown", (event) => {
  const key = shortcut(event);
  if (key === "j" || key === "k") visit(neighbour(event.target.closest(".card"), key === "j" ? 1 : -1));
  else if (key && event.target.matches(".signs button") && moveAmongSigns(event.target, event.key)) event.preventDefault();
});

// With nothing in focus, J starts at the first card on the screen.
document.addEventListener("keydown", (event) => {
  if (event.target !== document.body || shortcut(event) !== "j") return;
  visit([...cards.children].find((card) => card.getBoundingClientRect().bottom > 0));
});
