// New photos. The page holds them and their records, and sends the service one photo at a time.

const intake = document.querySelector("#intake");
const fromTemplate = (id) => document.getElementById(id).content.cloneNode(true);
const accepted = (record) => ["accepted", "edited"].includes(record.review);
const records = () => [...cards.children].map((card) => photos.get(card).record).filter(Boolean);
let line = Promise.resolve();
let notDownloaded = false;

desk.send = (number, record, change) => ask(`page/cards/${number}`, { record, change });
desk.changed = () => {
  const count = records().filter(accepted).length;
  notDownloaded = count > 0;
  document.querySelector("#progress").textContent = `${count} of ${cards.children.length} accepted`;
};

function setBusy(card, doing) {
  card.ariaBusy = Boolean(doing);
  card.querySelector("header").dataset.doing = doing;
}

async function upload(card, form) {
  for (;;) {
    setBusy(card, "Writing…");
    try {
      return await ask(`page/cards?number=${photos.get(card).number}`, form);
    } catch (error) {
      if (error.response?.status !== 503) throw error;
      setBusy(card, "The service is busy. Waiting…");
      await new Promise((resume) => setTimeout(resume, 1000 * (error.response.headers.get("Retry-After") ?? 5)));
    }
  }
}

async function captionNow(card, form) {
  const photo = photos.get(card);
  const captioned = photo.record?.captions.length;
  try {
    const { megabytes } = intake.dataset;
    if (photo.file.size > megabytes * 1e6) throw new Error(`The file is over the limit of ${megabytes} MB.`);
    const answer = await upload(card, form);
    if (captioned && answer.record.error) throw new Error(answer.record.error);
    if (captioned) photo.history.push(photo.record);
    redraw(card, answer, [":scope > header", "figure", ".panel"]);
    say(`${photo.file.name}: ${answer.record.error ?? answer.record.captions[0].text}`);
  } catch (error) {
    if (!captioned) {
      card.querySelector(".panel").replaceChildren(fromTemplate("lost"));
      card.querySelector(".error").textContent = error.message;
    }
    throw error;
  } finally {
    setBusy(card, "");
    desk.changed();
  }
}

function caption(card, focus) {
  const form = new FormData(intake);
  form.set("photo", photos.get(card).file);
  if (focus) form.set("focus", focus);
  setBusy(card, "Waiting…");
  const turn = line.then(() => captionNow(card, form));
  line = turn.catch(() => {});
  return turn;
}

actions.again = (card) => caption(card);
actions.focus = (card, { dataset }) => {
  const sign = signsOf(card).find((sign) => sign.dataset.box === dataset.box);
  return caption(card, sign.querySelector("bdi").textContent);
};

cards.addEventListener("click", ({ target }) => {
  const sign = target.closest(".signs button, rect");
  if (sign && !editing(sign.closest(".card"))) act("focus", sign);
});

function add(files) {
  const added = [...files].map((file) => {
    const card = fromTemplate("waiting").firstElementChild;
    card.querySelector("h2").textContent = file.name;
    photos.set(card, { number: cards.children.length, file, history: [] });
    cards.append(card);
    caption(card).catch((error) => Promise.reject(new Error(`${file.name}: ${error.message}`)));
    return card;
  });
  if (!editing()) visit(added[0]);
}

document.querySelector("#photos").addEventListener("change", ({ target }) => {
  add(target.files);
  target.value = "";
});
// Text copied from a word processor brings a picture of itself, which is not a photo to caption.
addEventListener("paste", ({ clipboardData, target }) => target.matches("textarea, [type=text]") || add(clipboardData.files));
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  add(event.dataTransfer.files);
});
intake.addEventListener("submit", (event) => event.preventDefault());

document.querySelector("#download").addEventListener("submit", async (event) => {
  event.preventDefault();
  await download(records().filter(accepted));
  notDownloaded = false;
});
addEventListener("beforeunload", (event) => notDownloaded && event.preventDefault());
