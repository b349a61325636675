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

const sounds = new Map((await getJson("/api/sounds")).map((sound) => [sound.name, sound]));
const importedFiles = new Map();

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

export async function showAccount() {
  const response = await fetch("/api/account");
  if (!response.ok) return;
  const { name, spent, budget, apps } = await response.json();
  const disconnect = (app) => request(`/api/account/apps/${app.id}`, { method: "DELETE" }).then(showAccount);
  $("#listener").textContent = name;
  $("#budget").textContent = `Questions to Jev: ${spent} of ${budget}`;
  $("#account ul").replaceChildren(...apps.map((app) => listItem(app.name, "", "Disconnect", () => disconnect(app))));
}

$("nav").onclick = ({ target }) => target.value && showPanel({ panel: target.value });
$("#import").onchange = ({ target }) => importSounds([...target.files]);
showPanel({ panel: "console" });
showSounds();
