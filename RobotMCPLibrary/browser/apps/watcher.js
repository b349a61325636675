// Runs in Browser's Node process, and watches an app's page through DevTools, where the app can't hide anything.
// The host and the sandbox differ only in their port, so Chromium keeps both in the process that one session sees.

const MOST_KEPT = 100;
const SWALLOWED = "Uncaught error in notification handler";
const apps = new Map();

// Some of Playwright's calls take no timeout, and never end on a page that is busy.
async function within(milliseconds, work) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, milliseconds)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

async function rfmcpOpenApp(page, id, host, sandbox, key, milliseconds) {
  const session = await page.context().newCDPSession(page);
  const app = { page, session, problems: [], isGone: false };
  apps.set(id, app);
  const add = (kind, text) => {
    const isNew = !app.problems.some((known) => known.text === text);
    const ofKind = app.problems.filter((known) => known.kind === kind);
    if (!app.isGone && isNew && ofKind.length < MOST_KEPT) app.problems.push({ kind, text });
  };
  session.on("Log.entryAdded", ({ entry }) => {
    // Chromium files a blocked navigation of the host's page under JavaScript.
    const isAboutSafety = entry.source === "security" || entry.text.startsWith("Unsafe attempt to");
    if (isAboutSafety && entry.level === "error") add("blocked", entry.text);
  });
  session.on("Runtime.exceptionThrown", ({ exceptionDetails: { exception, text } }) => {
    const preview = exception?.subtype !== "error" && exception?.preview?.properties;
    const fields = preview && preview.map(({ name, value }) => `${name}: ${value}`).join(", ");
    add("error", fields || String(exception?.description ?? exception?.value ?? text));
  });
  page.on("crash", () => add("stuck", "its page crashed"));
  await page.goto(host, { timeout: milliseconds });
  await Promise.all([session.send("Log.enable"), session.send("Runtime.enable")]);
  page.on("close", () => (app.isGone = true));
  page.on("framenavigated", (frame) => (app.isGone ||= !frame.parentFrame()));
  const frames = [];
  session.on("Runtime.executionContextCreated", ({ context }) => context.auxData?.isDefault && frames.push(context.id));
  const isReady = await within(milliseconds, page.evaluate(([sandbox, key]) => start(sandbox, key), [sandbox, key]));
  if (!isReady) throw new Error("The app's sandbox did not load.");
  await session.send("Runtime.evaluate", { expression: "0" }); // The news of each frame comes before this answer.
  session.on("Runtime.bindingCalled", ({ payload }) => add(...JSON.parse(payload)));
  await watchSilentFailures(session, frames.at(-1));
}

// These leave no trace in the console, so each is seen by a breakpoint whose condition reports it and never holds.
async function watchSilentFailures(session, contextId) {
  const report = (kind, text) => `rfmcpReport(JSON.stringify(["${kind}", ${text}]))`;
  const isLooseDownload = 'this?.matches?.("a[download][href]") && !this.isConnected';
  const conditions = {
    // The official SDK catches what an app's handler throws, and drops it unless the app has set `onerror`.
    Error: `arguments[0]?.startsWith?.("${SWALLOWED}") && ${report("error", "arguments[0]")}`,
    // The sandbox hears the clicks on links that are in the page.
    "HTMLElement.prototype.click": `${isLooseDownload} && ${report("download", "this.download")}`,
    dispatchEvent: `${isLooseDownload} && ${report("download", "this.download")}`,
  };
  session.on("Debugger.paused", () => session.send("Debugger.resume").catch(() => {}));
  await Promise.all([session.send("Debugger.enable"), session.send("Runtime.addBinding", { name: "rfmcpReport" })]);
  const watch = async ([expression, condition]) => {
    const { result } = await session.send("Runtime.evaluate", { expression, contextId });
    await session.send("Debugger.setBreakpointOnFunctionCall", { objectId: result.objectId, condition });
  };
  await Promise.all(Object.entries(conditions).map(watch));
}

// Returns the problems since the last call. With `queued`, the page first catches up: see settle() in host.html.
async function rfmcpAppProblems(id, queued, milliseconds) {
  const app = apps.get(id);
  if (queued && !app.isGone) {
    // On this session, the answer comes after each event that the page has caused so far.
    const command = { expression: `settle(${queued})`, awaitPromise: true };
    const answer = await within(milliseconds, app.session.send("Runtime.evaluate", command).catch(() => null));
    const hasSettled = answer && !answer.exceptionDetails;
    if (!hasSettled && !app.isGone) app.problems.push({ kind: "stuck", text: "its page doesn't respond" });
  }
  app.isGone ||= app.problems.some(({ kind }) => kind === "stuck");
  return { problems: app.problems.splice(0), isGone: app.isGone };
}

async function rfmcpAppPicture(id, milliseconds) {
  const { page, session, isGone } = apps.get(id);
  return (!isGone && (await within(milliseconds, picture(page, session).catch(() => null)))) || {};
}

// Playwright's own screenshot prepares each frame first, which takes twice as long.
async function picture(page, session) {
  const expression = "[frame.offsetWidth, frame.offsetHeight, innerWidth, innerHeight]";
  const { result } = await session.send("Runtime.evaluate", { expression, returnByValue: true });
  const [width, height, viewWidth, viewHeight] = result.value;
  const clip = { x: 0, y: 0, width, height, scale: 1 };
  const captureBeyondViewport = width > viewWidth || height > viewHeight;
  const [{ data }, ...texts] = await Promise.all([
    session.send("Page.captureScreenshot", { clip, captureBeyondViewport }),
    ...page.frames().map((frame) => frame.evaluate(visibleText)),
  ]);
  return { png: data, text: texts.join("\n") };
}

function visibleText() {
  const textIn = (root) =>
    [...root.querySelectorAll("*")].flatMap((element) => {
      if (element.matches("input:not([type=password], [type=hidden]), textarea")) return [element.value];
      return element.shadowRoot ? [element.shadowRoot.textContent, ...textIn(element.shadowRoot)] : [];
    });
  return [document.body?.innerText, ...textIn(document)].join("\n");
}

function rfmcpForgetApp(id) {
  apps.delete(id);
}

module.exports = { rfmcpOpenApp, rfmcpAppProblems, rfmcpAppPicture, rfmcpForgetApp };
