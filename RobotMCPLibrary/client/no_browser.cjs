// This is preloaded into a Node.js program that a test user logs in for, so that it opens no browser on the desktop.
// The BROWSER variable isn't enough: the package "open" ignores it on macOS, Windows and WSL.
const childProcess = require("node:child_process");

const spawn = childProcess.spawn;
const OPENER = /(^|[\\/])(open|xdg-open|powershell(\.exe)?)$/i;
const AUTHORIZE_URL = /https?:\/\/\S*[?&]client_id=/;

function opensLoginPage(command, args) {
  if (!OPENER.test(command) || !Array.isArray(args)) return false;
  const last = String(args.at(-1));
  const target = args.includes("-EncodedCommand") ? Buffer.from(last, "base64").toString("utf16le") : last;
  return AUTHORIZE_URL.test(target);
}

childProcess.spawn = function (command, args) {
  // The caller expects a process that succeeds, and would otherwise try another way.
  if (opensLoginPage(command, args)) return spawn(process.execPath, ["--version"], { stdio: "ignore" });
  return spawn.apply(this, arguments);
};
require("node:module").syncBuiltinESMExports();
