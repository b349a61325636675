// The page: its two players, and the live link over which the server's tools reach it.
import {
  clearConsole, getJson, listItem, listSounds, liveList, log, logs, request, sample, showAccount, showPanel,
  soundsLoaded,
} from "./panels.js";
import { Player, REFERENCE } from "./player.js";
import { rpc } from "./rpc.js";

const $ = (selector) => document.querySelector(selector);
const EMOJI = { love: "♥", fire: "★", sleepy: "☾" };
const RECONNECT_MS = 1000;
const session = new URLSearchParams(location.search).get("session") || crypto.randomUUID().slice(0, 8);
let playingId;
// Each stop and each new song takes a turn. A song starts only if no later turn has been taken meanwhile.
let turn = 0;

async function askJev(question) {
  const reply = await (await request("/jev", { method: "POST", body: JSON.stringify(question) })).json();
  log({ text: `Jev answered ${reply.answer}${reply.cached ? " (cached)" : ""}` });
  return reply;
}

const host = { sample, askJev, log };
const player = new Player($("#player"), "Page", host);
const frame = $("#sandbox");
// A frame drops what is posted before its script listens, so messages wait, in order, until it says that it does.
const sandboxReady = Promise.withResolvers();
const postToSandbox = (message) => sandboxReady.promise.then(() => frame.contentWindow.postMessage(message, "*"));
const sandbox = rpc(postToSandbox, { ...host, ready: () => sandboxReady.resolve() });
addEventListener("message", (event) => event.source === frame.contentWindow && sandbox.receive(event.data));

async function silence() {
  playingId = undefined;
  $("#reactions").textContent = "";
  player.stop();
  await sandbox.call("stop");
}

function stop() {
  turn++;
  return silence();
}

function checkTurn(own) {
  if (own !== turn) throw new Error("The song was stopped while it loaded.");
}

async function play({ id, title, code }, place, own) {
  if (!$("#sound-on").hidden) throw new Error("Sound is off in this tab. Click anywhere in it first.");
  checkTurn(own);
  await silence();
  checkTurn(own);
  await (place === "page" ? player.play({ title, code }) : sandbox.call("play", { title, code }));
  checkTurn(own);
  playingId = id;
  log({ text: `Playing ${title} in the ${place}` });
  return place;
}

// Only the site's own code may run with the page's cookies.
async function playSong({ id }) {
  const own = ++turn;
  const song = await getJson(`/api/songs/${encodeURIComponent(id)}`);
  return play(song, song.author === null ? "page" : "sandbox", own);
}

const playCode = (song) => play(song, "sandbox", ++turn);

function react({ reaction }) {
  if (!playingId) throw new Error("No published song is playing.");
  $("#reactions").textContent = `${EMOJI[reaction]} ${reaction}`;
  return playingId;
}

function songItem(song) {
  const onclick = () => playSong(song).catch((problem) => log({ text: problem.message }));
  return listItem(song.title, song.author ?? "Loopery", "Play", onclick);
}

const songList = liveList($("#songs"), songItem);
const showSongs = () => songList(getJson("/api/songs"));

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
// The controls take no click until here, where each has its handler.
for (const element of document.querySelectorAll("[inert]")) element.inert = false;
frame.src = "/sandbox";
await Promise.all([sandboxReady.promise, soundsLoaded, showSongs(), showAccount()]);
link();
