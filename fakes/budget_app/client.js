// An app's side of the protocol, with no SDK. `on` holds a handler for each method that the host may send.
const on = {};
const waiting = new Map();
const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const tell = (method, params) => post({ method, params });
const callTool = (name, args) => ask("tools/call", { name, arguments: args });

function ask(method, params) {
  const id = waiting.size + 1;
  post({ id, method, params });
  return new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
}

addEventListener("message", async ({ data: { id, method, params, result, error } }) => {
  if (result) return waiting.get(id).resolve(result);
  if (error) return waiting.get(id).reject(new Error(error.message));
  await on[method]?.(params);
  if (id !== undefined) post({ id, result: {} });
});

async function start() {
  const { hostContext } = await ask("ui/initialize", {
    protocolVersion: "2026-01-26",
    appInfo: { name: "budget", version: "1" },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  });
  on["ui/notifications/host-context-changed"]?.(hostContext);
  tell("ui/notifications/initialized");
}
