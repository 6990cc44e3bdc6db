// New photos. The service keeps nothing, so each card holds its own file, record, sign and article.

const intake = document.querySelector("#intake");
const accepted = (record) => ["accepted", "edited"].includes(record.review);
const records = () => [...cards.children].map((card) => photos.get(card).record).filter(Boolean);
const pause = (seconds) => new Promise((resume) => setTimeout(resume, 1000 * seconds));
let notDownloaded = false;

desk.send = (photo, change) => {
  const record = change.action === "restore" ? lastChangeTo(photo).before : photo.record;
  return ask(`page/cards/${photo.number}`, { record, change });
};
desk.changed = () => {
  const count = records().filter(accepted).length;
  notDownloaded = count > 0;
  document.querySelector("#progress").textContent = `${count} of ${cards.children.length} accepted`;
};
desk.drawn = ({ card, sign }) => {
  for (const button of signsOf(card)) button.ariaPressed = button.dataset.box === sign?.box;
};

// The service is sent only as many photos as it captions at once.
let freeTurns = Number(intake.dataset.atOnce);
const line = [];

async function inTurn(work) {
  if (--freeTurns < 0) await new Promise((start) => line.push(start));
  try {
    return await work();
  } finally {
    freeTurns++;
    line.shift()?.();
  }
}

function showWait(photo, doing, since) {
  const wait = photo.card.querySelector(".wait");
  if (!doing && wait.contains(document.activeElement)) photo.card.focus({ preventScroll: true });
  wait.hidden = !doing;
  clearInterval(photo.clock);
  const tell = () => (wait.firstElementChild.textContent = since ? `${doing} ${Math.round((Date.now() - since) / 1000)} s` : doing);
  tell();
  if (since) photo.clock = setInterval(tell, 1000);
}

async function upload(photo, form, signal) {
  for (const since = Date.now(); !signal.aborted; ) {
    showWait(photo, "Writing…", since);
    try {
      return await ask(`page/cards?number=${photo.number}`, form, signal);
    } catch (error) {
      if (error.response?.status !== 503) throw error;
      showWait(photo, "The service is busy. Waiting…", since);
      await pause(error.response.headers.get("Retry-After") ?? 5);
    }
  }
}

// The style and the number are the page's, as they stand. All else is the photo's own.
function formFor(photo, sign) {
  const form = new FormData(photo.card.querySelector(".own form"));
  for (const name of ["style", "n"]) form.set(name, intake.elements[name].value);
  form.set("photo", photo.file, photo.name);
  if (sign) form.set("focus", sign.text);
  for (const edge of sign?.box.split(" ") ?? []) form.append("focus_box", edge);
  if (photo.record?.captions.length) {
    const past = undoable.filter((change) => change.photo === photo).map((change) => change.before);
    form.set("previous", JSON.stringify(photo.record));
    form.set("keep", photo.record.review !== "rejected" && [photo.record, ...past].some(accepted));
  }
  return form;
}

async function caption(photo, sign) {
  const { megabytes } = intake.dataset;
  if (photo.file.size > megabytes * 1e6) return notify(photo.card, `The file is over the limit of ${megabytes} MB.`);
  photo.captioning?.abort();
  const { signal } = (photo.captioning = new AbortController());
  signal.onabort = () => showWait(photo, "");
  notify(photo.card, "");
  showWait(photo, "Waiting for its turn…");
  const form = formFor(photo, sign);
  try {
    const answer = await inTurn(() => upload(photo, form, signal));
    if (signal.aborted) return;
    const before = photo.record?.captions ?? [];
    if (before.length) undoable.push({ photo, before: photo.record, sign: photo.sign });
    photo.sign = sign;
    redraw(photo, answer, { whole: true });
    const made = answer.record.captions.find(({ text }) => !before.some((old) => old.text === text));
    say(`${photo.name}: ${answer.record.error ?? made?.text ?? "the same caption again."}`);
    desk.changed();
  } catch (error) {
    if (!signal.aborted) notify(photo.card, `Captioning failed. ${error.message}`);
  } finally {
    if (!signal.aborted) showWait(photo, "");
  }
}

// These do not wait for the caption, so the card takes other actions meanwhile. Any action cancels the wait.
actions.again = (photo) => void caption(photo, photo.sign);
actions.stop = (photo) => photo.record || notify(photo.card, "Cancelled.");
actions.focus = (photo, { dataset: { box } }) => {
  const text = signsOf(photo.card).find((sign) => sign.dataset.box === box).firstElementChild.textContent;
  caption(photo, box === photo.sign?.box ? undefined : { box, text });
};

cards.addEventListener("click", ({ target, detail }) => {
  const sign = target.closest(".signs button, rect");
  if (sign && detail < 2 && !editing(sign.closest(".card"))) actOn("focus", sign);
});

function addPhoto({ file, name = file.name }) {
  const card = document.querySelector("#waiting").content.firstElementChild.cloneNode(true);
  const photo = { card, number: cards.children.length, file, name };
  card.ariaLabel = card.querySelector("h2").textContent = name;
  for (const field of card.querySelector(".own form")) field.value = intake.elements[field.name].value;
  photos.set(card, photo);
  cards.append(card);
  caption(photo);
  return card;
}

document.querySelector("#download").addEventListener("submit", async (event) => {
  event.preventDefault();
  await saveOpenEdits();
  await download(records().filter(accepted));
  notDownloaded = false;
});
addEventListener("beforeunload", (event) => notDownloaded && event.preventDefault());
