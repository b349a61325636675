// The side panels: console, sounds and account.
const $ = (selector) => document.querySelector(selector);
const MAX_LOG_LINES = 200;

export async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const getJson = async (path) => (await request(path)).json();

export function listItem(text, detail, action, onclick) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const item = make("li");
  item.append(make("span", { textContent: text }));
  if (detail) item.append(make("small", { textContent: detail }));
  if (action) item.append(make("button", { textContent: action, onclick }));
  return item;
}

// Returns a function that takes a promise of rows with ids, and shows them in `list`.
// A row that stays keeps its element, because a click is lost if its button is replaced while the mouse is down.
export function liveList(list, makeItem) {
  let asked = 0;
  let shown = 0;
  return async (promisedRows) => {
    const own = ++asked;
    const rows = await promisedRows;
    if (own < shown) return; // A later answer has overtaken this one.
    shown = own;
    const ids = new Set(rows.map((row) => row.id));
    for (const item of [...list.children]) if (!ids.has(item.rowId)) item.remove();
    rows.forEach((row, index) => {
      const next = list.children[index] ?? null;
      if (next?.rowId === row.id) return;
      const kept = [...list.children].find((item) => item.rowId === row.id);
      list.insertBefore(kept ?? Object.assign(makeItem(row), { rowId: row.id }), next);
    });
  };
}

export function showPanel({ panel }) {
  for (const button of document.querySelectorAll("nav button")) {
    button.ariaPressed = button.value === panel;
    $(`#${button.value}`).hidden = button.value !== panel;
  }
  if (panel === "account") return showAccount();
}

export function log({ text }) {
  $("#console ul").append(listItem(text));
  if ($("#console ul").children.length > MAX_LOG_LINES) $("#console li").remove();
}

export function clearConsole() {
  $("#console ul").replaceChildren();
  showPanel({ panel: "console" });
}

export const logs = () => [...document.querySelectorAll("#console li")].map((line) => line.textContent);

const sounds = new Map();
const importedFiles = new Map();
// This is not awaited here, because the whole page would then wait for it with no handlers.
export const soundsLoaded = getJson("/api/sounds").then((listed) => {
  for (const sound of listed) sounds.set(sound.name, sound);
  showSounds();
});

export function listSounds({ category }) {
  return [...sounds.values()].filter((sound) => !category || sound.categories.includes(category));
}

export async function sample({ name }) {
  return (importedFiles.get(name) ?? (await request(`/samples/${encodeURIComponent(name)}.wav`))).arrayBuffer();
}

function showSounds() {
  const newestFirst = [...sounds.values()].reverse();
  $("#sounds ul").replaceChildren(...newestFirst.map(({ name, categories }) => listItem(name, categories.join(", "))));
}

async function importSounds(files) {
  await soundsLoaded;
  const decoder = new OfflineAudioContext({ length: 1, sampleRate: 44100 });
  for (const file of files) {
    const name = file.name.replace(/\.\w+$/, "");
    try {
      await decoder.decodeAudioData(await file.arrayBuffer());
      importedFiles.set(name, file);
      sounds.set(name, { name, categories: ["user", "imported"], about: name });
    } catch {
      log({ text: `Skipped ${file.name}: it is not a sound.` });
    }
  }
  showSounds();
}

const disconnect = (app) => request(`/api/account/apps/${app.id}`, { method: "DELETE" }).then(showAccount);
const appList = liveList($("#account ul"), (app) => listItem(app.name, "", "Disconnect", () => disconnect(app)));

export const showAccount = () => appList(loadAccount());

// Shows the listener's name and budget, and returns their apps.
async function loadAccount() {
  const response = await fetch("/api/account");
  if (!response.ok) return [];
  const { name, spent, budget, apps } = await response.json();
  $("#listener").textContent = name;
  $("#budget").textContent = `Questions to Jev: ${spent} of ${budget}`;
  return apps;
}

$("nav").onclick = ({ target }) => target.value && showPanel({ panel: target.value });
$("#import").onchange = ({ target }) => importSounds([...target.files]);
showPanel({ panel: "console" });
