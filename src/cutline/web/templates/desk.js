// Editing, accepting and undoing. The only markup that enters the page is a card that the service rendered.

const photos = new WeakMap(); // card -> { card, number, record, ... }
const desk = {
  headers: {},
  send: null, // (photo, change) -> the service's answer. Each kind of page sets this and the next.
  changed: null,
  drawn: () => {},
  nextAfter: async (card) => neighbour(card, 1),
};
let undoable = []; // { photo, before, sign }, the last change last
let toastTimer;

function say(text) {
  document.querySelector("#alert").textContent = "";
  const toast = document.querySelector("#said");
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 3000);
}

// What goes wrong with one photo stays on its card, and anything else here, until something succeeds.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  document.querySelector("#said").textContent = "";
  document.querySelector("#alert").textContent = event.reason.message;
});
const notify = (card, text) => (card.querySelector(".notice").textContent = text);
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

async function request(path, body, signal) {
  const json = body !== undefined && !(body instanceof FormData);
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: { ...desk.headers, ...(json && { "Content-Type": "application/json" }) },
    body: json ? JSON.stringify(body) : body,
    signal,
  }).catch(() => {
    throw new Error("Cutline does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ detail: `Cutline answered with error ${response.status}` }));
  throw Object.assign(new Error(sentence(answer.detail)), { response, answer });
}

const ask = async (...what) => (await request(...what)).json();
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

async function download(body) {
  const format = document.querySelector("#download").elements.format.value;
  const file = await (await request(`page/download?format=${format}`, body)).blob();
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: `captions.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  say(`Downloaded ${link.download}.`);
}

function parseCard(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

const OPEN_EDITOR = ".editor:not([hidden])";
const editing = (within = cards) => within.querySelector(OPEN_EDITOR);
const indexOf = (control) => Number(control.closest(".caption").dataset.index);
const captionOf = (control) => photos.get(control.closest(".card")).record.captions[indexOf(control)];
const isRetyped = (editor) => editor.elements.text.value !== captionOf(editor).text;
const lastChangeTo = (photo) => undoable.findLast((change) => change.photo === photo);
const offerUndo = (photo) => photo.card.querySelector('[data-do="undo"]')?.toggleAttribute("hidden", !lastChangeTo(photo));

function measure(editor) {
  const text = editor.elements.text.value.trim();
  const words = text ? text.split(/\s+/).length : 0;
  editor.querySelector("output").value = `${plural(words, "word")}, ${plural([...text].length, "character")}.`;
}

function openEditor(card, index, text) {
  const editor = card.querySelectorAll(".editor")[index];
  editor.elements.text.value = text;
  editor.hidden = false;
  measure(editor);
  return editor.elements.text;
}

// The card itself stays, so that the focus and the reader's place stay too. So does an open edit.
function redraw(photo, { html, record, version }, { whole = false } = {}) {
  const { card } = photo;
  const editor = editing(card);
  const edited = editor && captionOf(editor);
  const hadFocus = card.contains(document.activeElement);
  const fresh = parseCard(html);
  for (const part of [":scope > header", ".panel", ...(whole ? ["figure"] : [])]) card.querySelector(part).replaceWith(fresh.querySelector(part));
  for (const { name, value } of fresh.attributes) card.setAttribute(name, value);
  Object.assign(photo, { record, version });
  offerUndo(photo);
  desk.drawn(photo);
  const matches = (field) => record.captions.findIndex((caption) => caption[field] === edited[field]);
  const field = editor && openEditor(card, ["text", "style"].map(matches).find((index) => index >= 0) ?? 0, editor.elements.text.value);
  if (hadFocus && !card.contains(document.activeElement)) (field ?? card).focus({ preventScroll: true });
}

async function change(photo, what, done) {
  const answer = await desk.send(photo, what);
  if (what.action === "restore") photo.sign = undoable.splice(undoable.indexOf(lastChangeTo(photo)), 1)[0].sign;
  else undoable.push({ photo, before: photo.record, sign: photo.sign });
  if (what.action === "edit" && editing(photo.card)) {
    if (photo.card.contains(document.activeElement)) photo.card.focus({ preventScroll: true });
    editing(photo.card).hidden = true;
  }
  redraw(photo, answer);
  notify(photo.card, "");
  desk.changed(answer);
  say(`${done} ${photo.record.image}.`);
}

async function decide(photo, review, done) {
  await change(photo, { action: "decide", review }, done);
  visit(await desk.nextAfter(photo.card));
}

const reword = (photo, control, text) => change(photo, { action: "edit", caption: indexOf(control), text }, "Saved and accepted");

const actions = {
  accept: (photo) => decide(photo, "accepted", "Accepted"),
  reject: (photo) => decide(photo, "rejected", "Rejected"),
  choose: (photo, control) => change(photo, { action: "choose", caption: indexOf(control) }, "Chose that caption for"),
  verified: (photo, control) => reword(photo, control, captionOf(control).verified_text),
  save: (photo, editor) => reword(photo, editor, editor.elements.text.value),
  edit: ({ card }, control) => openEditor(card, indexOf(control), captionOf(control).text).focus(),
  cancel({ card }, control) {
    editing(card).hidden = true;
    (control.closest(".caption").querySelector('[data-do="edit"]') ?? card).focus();
  },
  undo(photo) {
    const { captions, review } = lastChangeTo(photo).before;
    return change(photo, { action: "restore", captions, review }, "Undid the last change to");
  },
};

// One thing at a time for each photo: a second would act on a record that is about to change.
const underWay = new Map();
const settled = () => Promise.allSettled(underWay.values());

async function act(name, photo, control) {
  if (underWay.has(photo)) return;
  photo.captioning?.abort(); // the person goes by what is on the card now
  try {
    underWay.set(photo, actions[name](photo, control));
    await underWay.get(photo);
  } catch (error) {
    if (!photo.card.isConnected) throw error;
    notify(photo.card, error.message);
  } finally {
    underWay.delete(photo);
  }
}
const actOn = (name, control) => act(name, photos.get(control.closest(".card")), control);

// Deciding moves on to the next photo, so the last change is seldom on the card in focus.
async function undoLast() {
  await settled();
  if (!undoable.length) return say("There is nothing to undo.");
  const { photo } = undoable.at(-1);
  visit(photo.card);
  await act("undo", photo);
}

// Before captions go out, so that they are the ones on the screen.
async function saveOpenEdits() {
  await settled();
  for (const editor of [...cards.querySelectorAll(OPEN_EDITOR)].filter(isRetyped)) {
    const card = editor.closest(".card");
    await actOn("save", editor);
    if (!editing(card)) continue;
    visit(card);
    throw new Error("Nothing went out, because an open edit could not be saved.");
  }
}

cards.addEventListener("click", ({ target, detail }) => {
  const control = target.closest("[data-do]");
  // By a double click's second half, another photo's button may be under the pointer.
  if (control && detail < 2) actOn(control.dataset.do, control);
});
cards.addEventListener("input", ({ target }) => target.closest(".editor") && measure(target.form));
cards.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.target.matches(".editor")) actOn("save", event.target);
});

const KEYS = { a: "accept", e: "edit", r: "reject" };

cards.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.isComposing) return;
  if (target.closest(".editor")) {
    if (event.key === "Escape") actOn("cancel", target);
    if (event.key !== "Enter" || event.shiftKey || !target.matches("textarea")) return;
    event.preventDefault();
    return target.form.requestSubmit();
  }
  const name = KEYS[shortcut(event)];
  if (!name || event.repeat) return; // a key held down must not accept photos unseen
  const selector = `[data-do="${name}"]`;
  const control = target.closest(".caption")?.querySelector(selector) ?? target.closest(".card").querySelector(selector);
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  actOn(name, control);
});
document.addEventListener("keydown", (event) => shortcut(event) === "u" && !event.repeat && undoLast());

addEventListener("beforeunload", (event) => editing() && event.preventDefault());
