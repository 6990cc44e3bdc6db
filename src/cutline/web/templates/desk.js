// Editing, accepting and undoing. The only markup that enters the page is a card that the service rendered.

const photos = new WeakMap(); // card -> { number, record, history, ... }
const desk = {
  send: null, // (number, record, change) -> the service's answer. Each kind of page sets these three.
  changed: null,
  nextAfter: async (card) => neighbour(card, 1),
};
let toastTimer;

function say(text) {
  document.querySelector("#alert").textContent = "";
  const toast = document.querySelector("#said");
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.textContent = ""), 3000);
}

// Whatever goes wrong stays on the screen until something succeeds.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  document.querySelector("#said").textContent = "";
  document.querySelector("#alert").textContent = event.reason.message;
});

async function request(path, body) {
  const json = body !== undefined && !(body instanceof FormData);
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: json ? { "Content-Type": "application/json" } : {},
    body: json ? JSON.stringify(body) : body,
  }).catch(() => {
    throw new Error("Cutline does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `Cutline answered with error ${response.status}` }));
  throw Object.assign(new Error(`${detail[0].toUpperCase()}${detail.slice(1)}.`), { response });
}

const ask = async (path, body) => (await request(path, body)).json();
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

// The card itself stays, so that the focus and the reader's place stay too.
function redraw(card, { html, record }, parts = [":scope > header", ".panel"]) {
  const fresh = parseCard(html);
  const hadFocus = card.contains(document.activeElement);
  for (const part of parts) card.querySelector(part).replaceWith(fresh.querySelector(part));
  for (const { name, value } of fresh.attributes) card.setAttribute(name, value);
  const photo = Object.assign(photos.get(card), { record });
  card.querySelector('[data-do="undo"]')?.toggleAttribute("hidden", !photo.history.length);
  if (hadFocus) card.focus({ preventScroll: true });
}

async function change(card, what, done) {
  const photo = photos.get(card);
  const undoing = what.action === "restore";
  const answer = await desk.send(photo.number, undoing ? photo.history.at(-1) : photo.record, what);
  if (undoing) photo.history.pop();
  else photo.history.push(photo.record);
  redraw(card, answer);
  desk.changed(answer);
  say(`${done} ${photo.record.image}.`);
}

async function decide(card, review, done) {
  await change(card, { action: "decide", review }, done);
  visit(await desk.nextAfter(card));
}

const indexOf = (control) => Number(control.closest(".caption").dataset.index);
const editorOf = (control) => control.closest(".caption").querySelector(".editor");

function measure(editor) {
  const text = editor.elements.text.value.trim();
  const words = text ? text.split(/\s+/).length : 0;
  editor.querySelector("output").value = `${plural(words, "word")}, ${plural([...text].length, "character")}.`;
}

const actions = {
  accept: (card) => decide(card, "accepted", "Accepted"),
  reject: (card) => decide(card, "rejected", "Rejected"),
  choose: (card, control) => change(card, { action: "choose", caption: indexOf(control) }, "Chose that caption for"),
  undo(card) {
    const { captions, review } = photos.get(card).history.at(-1);
    return change(card, { action: "restore", captions, review }, "Undid the last change to");
  },
  edit(card, control) {
    const editor = editorOf(control);
    editor.elements.text.value = photos.get(card).record.captions[indexOf(control)].text;
    editor.hidden = false;
    editor.elements.text.focus();
    measure(editor);
  },
  cancel(card, control) {
    editorOf(control).hidden = true;
    control.closest(".caption").querySelector('[data-do="edit"]').focus();
  },
  save: (card, editor) => change(card, { action: "edit", caption: indexOf(editor), text: editor.elements.text.value }, "Saved and accepted"),
};

// One thing at a time for each card: a second click would act on a record that is about to change.
async function act(name, control) {
  const card = control.closest(".card");
  const photo = photos.get(card);
  if (photo.acting) return;
  photo.acting = true;
  try {
    await actions[name](card, control);
  } finally {
    photo.acting = false;
  }
}

cards.addEventListener("click", ({ target }) => {
  const control = target.closest("[data-do]");
  if (control) act(control.dataset.do, control);
});
cards.addEventListener("input", ({ target }) => measure(target.form));
cards.addEventListener("submit", (event) => {
  event.preventDefault();
  act("save", event.target);
});

const KEYS = { a: "accept", e: "edit", r: "reject", u: "undo" };

cards.addEventListener("keydown", (event) => {
  const { target } = event;
  if (event.isComposing) return;
  if (target.closest(".editor")) {
    if (event.key === "Escape") act("cancel", target);
    if (event.key !== "Enter" || !target.matches("textarea")) return;
    event.preventDefault();
    return target.form.requestSubmit();
  }
  const name = KEYS[shortcut(event)];
  if (!name || event.repeat) return; // a key held down must not accept photos unseen
  const selector = `[data-do="${name}"]`;
  const control = target.closest(".caption")?.querySelector(selector) ?? target.closest(".card").querySelector(selector);
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  act(name, control);
});

const editing = (within = cards) => within.querySelector(".editor:not([hidden])");
addEventListener("beforeunload", (event) => editing() && event.preventDefault());
