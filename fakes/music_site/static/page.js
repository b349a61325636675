// The page: its two players, and the live link over which the server's tools reach it.
import {
  clearConsole, getJson, listItem, listSounds, log, logs, request, sample, showAccount, showPanel,
} from "./panels.js";
import { Player, REFERENCE } from "./player.js";
import { rpc } from "./rpc.js";

const $ = (selector) => document.querySelector(selector);
const EMOJI = { love: "♥", fire: "★", sleepy: "☾" };
const RECONNECT_MS = 1000;
const session = new URLSearchParams(location.search).get("session") || crypto.randomUUID().slice(0, 8);
let playingId;

async function askJev(question) {
  const reply = await (await request("/jev", { method: "POST", body: JSON.stringify(question) })).json();
  log({ text: `Jev answered ${reply.answer}${reply.cached ? " (cached)" : ""}` });
  return reply;
}

const host = { sample, askJev, log };
const player = new Player($("#player"), "Page", host);
const frame = $("#sandbox");
const sandbox = rpc((message) => frame.contentWindow.postMessage(message, "*"), host);
addEventListener("message", (event) => event.source === frame.contentWindow && sandbox.receive(event.data));

async function stop() {
  playingId = undefined;
  $("#reactions").textContent = "";
  player.stop();
  await sandbox.call("stop");
}

async function play({ id, title, code }, place) {
  if (!$("#sound-on").hidden) throw new Error("Sound is off in this tab. Click anywhere in it first.");
  await stop();
  await (place === "page" ? player.play({ title, code }) : sandbox.call("play", { title, code }));
  playingId = id;
  log({ text: `Playing ${title} in the ${place}` });
  return place;
}

// Only the site's own code may run with the page's cookies.
async function playSong({ id }) {
  const song = await getJson(`/api/songs/${encodeURIComponent(id)}`);
  return play(song, song.author === null ? "page" : "sandbox");
}

const playCode = (song) => play(song, "sandbox");

function react({ reaction }) {
  if (!playingId) throw new Error("No published song is playing.");
  $("#reactions").textContent = `${EMOJI[reaction]} ${reaction}`;
  return playingId;
}

async function showSongs() {
  const onclick = (song) => () => playSong(song).catch((problem) => log({ text: problem.message }));
  const item = (song) => listItem(song.title, song.author ?? "Loopery", "Play", onclick(song));
  $("#songs").replaceChildren(...(await getJson("/api/songs")).map(item));
}

function link() {
  const socket = new WebSocket(`/link?session=${encodeURIComponent(session)}`);
  const server = rpc((message) => socket.send(JSON.stringify(message)), {
    playSong, playCode, stop, react, askJev, showPanel, listSounds, logs,
    reference: () => REFERENCE,
    reload: () => void setTimeout(() => location.reload()),
  });
  const show = (state) => Object.assign($("#link"), { textContent: `Tab ${session} is ${state}`, className: `pill ${state}` });
  socket.onmessage = (event) => server.receive(JSON.parse(event.data));
  socket.onopen = () => show("reachable");
  socket.onclose = () => {
    show("offline");
    setTimeout(link, RECONNECT_MS);
  };
}

// Browsers start audio only after a click.
addEventListener("click", () => ($("#sound-on").hidden = true), { capture: true });
addEventListener("focus", showSongs);
$("#stop").onclick = stop;
$("#clear").onclick = () => {
  clearConsole();
  stop();
};
const sandboxLoaded = new Promise((resolve) => Object.assign(frame, { onload: resolve, src: "/sandbox" }));
await Promise.all([sandboxLoaded, showSongs(), showAccount()]);
link();
