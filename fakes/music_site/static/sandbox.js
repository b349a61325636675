// This frame has no origin, cookies or network. The page fetches samples and asks Jev on its behalf.
import { Player } from "./player.js";
import { rpc } from "./rpc.js";

const page = rpc((message) => parent.postMessage(message, "*"), {
  play: (song) => player.play(song),
  stop: () => player.stop(),
});
const player = new Player(document.querySelector("#player"), "Sandbox", {
  sample: (params) => page.call("sample", params),
  askJev: (params) => page.call("askJev", params),
  log: (params) => page.call("log", params),
});
addEventListener("message", (event) => event.source === parent && page.receive(event.data));
page.call("ready");
