// Runs in Browser's Node process. Gives each page of a user a DevTools virtual authenticator, and follows logins.
// Private keys never leave this process. Browser fills in the arguments named page, context and playwright.

const GATE = "__rfmcpPasskeysReady";
const AUTHENTICATOR = {
  protocol: "ctap2",
  transport: "internal",
  hasResidentKey: true,
  hasUserVerification: true,
  automaticPresenceSimulation: true,
};
const users = new Map();

function userOf(id) {
  if (!users.has(id)) users.set(id, { passkeys: new Map(), verified: true, pages: new WeakMap(), attempt: null });
  return users.get(id);
}

async function attach(user, page) {
  const session = await page.context().newCDPSession(page);
  const keep = ({ credential }) => {
    for (const [id, old] of user.passkeys) {
      const sameAccount = old.rpId === credential.rpId && old.userHandle === credential.userHandle;
      if (sameAccount && old.isResidentCredential && credential.isResidentCredential) user.passkeys.delete(id);
    }
    user.passkeys.set(credential.credentialId, credential);
  };
  for (const event of ["Added", "Asserted", "Updated"]) session.on(`WebAuthn.credential${event}`, keep);
  let clearing = false;
  session.on("WebAuthn.credentialDeleted", ({ credentialId }) => clearing || user.passkeys.delete(credentialId));
  await session.send("WebAuthn.enable", { enableUI: false });
  const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", { options: AUTHENTICATOR });
  const send = (command, parameters) => session.send(`WebAuthn.${command}`, { authenticatorId, ...parameters });
  return async function load(ids) {
    clearing = true;
    await Promise.all([send("clearCredentials"), send("setUserVerified", { isUserVerified: user.verified })]);
    clearing = false;
    const wanted = [...user.passkeys.values()].filter(({ credentialId }) => ids?.includes(credentialId) ?? true);
    await Promise.all(wanted.map((credential) => send("addCredential", { credential })));
  };
}

// An authenticator belongs to one page. Before each use it gets the user's passkeys as they are now, counters and all:
// those with these `ids`, or all. With `ids` false it only has to exist.
async function prepare(user, page, ids) {
  const ready = (user.pages.get(page) ?? attach(user, page)).then(async (load) => {
    if (ids !== false) await load(ids);
    return load;
  });
  user.pages.set(page, ready);
  await ready;
}

// Runs in each page. A pop-up may ask for a passkey before Node hears of it, so the real call waits for the gate.
function gateWebAuthn(gate) {
  if (!window.PublicKeyCredential) return;
  const wrap = (owner, name, ready) => {
    const real = owner[name];
    owner[name] = async function (...args) {
      await ready(args[0]);
      return real.apply(this, args);
    };
  };
  const base64 = ({ id }) => btoa(String.fromCharCode(...new Uint8Array(id.buffer ?? id, id.byteOffset, id.byteLength)));
  // An authenticator that holds three passkeys makes no more, so it gets only those that it must recognize.
  const excluded = (options) => [...(options.publicKey.excludeCredentials ?? [])].map(base64);
  wrap(CredentialsContainer.prototype, "create", (options) => options?.publicKey && window[gate](excluded(options)));
  wrap(CredentialsContainer.prototype, "get", (options) => options?.publicKey && window[gate](null));
  for (const name of Object.getOwnPropertyNames(PublicKeyCredential)) {
    if (/^(is|get)[A-Z]/.test(name)) wrap(PublicKeyCredential, name, () => window[gate](false));
    if (/^signal/.test(name)) wrap(PublicKeyCredential, name, () => window[gate](null));
  }
}

class LoginAttempt {
  constructor(context, redirectUri) {
    this.context = context;
    this.redirectUri = redirectUri;
    this.pagesBefore = context.pages();
    this.changed = () => {};
    this.listeners = {
      request: (request) => this.onRequest(request),
      response: (response) => this.onResponse(response),
      requestfailed: (request) => this.onFailure(request),
    };
    for (const [event, listener] of Object.entries(this.listeners)) context.on(event, listener);
  }

  leadsHome(request) {
    const [here, home] = [request.url(), this.redirectUri ?? ""].map((url) => URL.parse(url));
    return home && ["protocol", "host", "pathname"].every((part) => here[part] === home[part]);
  }

  isPageLoad(request) {
    try {
      return request.isNavigationRequest() && !request.frame().parentFrame();
    } catch {
      return request.isNavigationRequest(); // A pop-up's first request has no frame yet.
    }
  }

  onRequest(request) {
    if (!this.isPageLoad(request)) return;
    const query = new URL(request.url()).searchParams;
    if (query.has("client_id")) this.redirectUri ??= query.get("redirect_uri");
    if (this.leadsHome(request)) this.redirect = request.url();
    this.problem = null;
  }

  onResponse(response) {
    if (!this.isPageLoad(response.request())) return;
    if (this.leadsHome(response.request())) this.arrived = true;
    else if (response.status() >= 400) this.problem = `it answered HTTP ${response.status()}.`;
    this.changed();
  }

  onFailure(request) {
    const reason = request.failure().errorText;
    if (!this.isPageLoad(request) || reason === "net::ERR_ABORTED") return;
    this.problem ??= `${request.url().split("?")[0]} can't be reached: ${reason}`;
    this.changed();
  }

  async outcome(milliseconds) {
    let timer;
    await new Promise((resolve) => {
      timer = setTimeout(resolve, milliseconds);
      this.changed = () => (this.arrived || this.problem) && resolve();
      this.changed();
    });
    clearTimeout(timer);
    return { arrived: this.arrived, redirect: this.redirect, problem: this.problem };
  }

  get pages() {
    return this.context.pages().filter((page) => !this.pagesBefore.includes(page));
  }

  async end() {
    for (const [event, listener] of Object.entries(this.listeners)) this.context.off(event, listener);
    await Promise.all(this.pages.map((page) => page.close()));
  }
}

async function rfmcpAdopt(context, id) {
  const user = userOf(id);
  await Promise.all([
    context.exposeBinding(GATE, ({ page }, ids) => prepare(user, page, ids)),
    context.addInitScript(gateWebAuthn, GATE),
  ]);
}

function rfmcpForget(id) {
  users.delete(id);
}

function rfmcpPasskeys(id) {
  return [...userOf(id).passkeys.values()].map((passkey) => ({
    id: Buffer.from(passkey.credentialId, "base64").toString("base64url"),
    rp_id: passkey.rpId,
    user_name: passkey.userName ?? "",
    sign_count: passkey.signCount,
  }));
}

function rfmcpSetVerified(id, verified) {
  const before = userOf(id).verified;
  userOf(id).verified = verified;
  return before;
}

function rfmcpBeginAttempt(context, id, redirectUri) {
  userOf(id).attempt = new LoginAttempt(context, redirectUri);
}

async function rfmcpNavigate(page, id, url, milliseconds) {
  await page.goto(url, { timeout: milliseconds }).catch((error) => {
    userOf(id).attempt.problem ??= `it did not load: ${error.message.split("\n")[0]}`;
  });
  return rfmcpAttemptOutcome(id, 0);
}

function rfmcpAttemptOutcome(id, milliseconds) {
  return userOf(id).attempt.outcome(milliseconds);
}

// Some of Playwright's calls take no timeout, and never end on a page that is busy or still waits for its server.
function rfmcpLook(id, milliseconds) {
  const late = new Promise((_, reject) => setTimeout(reject, milliseconds, new Error("No answer.")).unref());
  return Promise.race([look(userOf(id).attempt.pages.at(-1)), late]);
}

async function look(page) {
  await page.waitForLoadState("domcontentloaded");
  const alerts = page.getByRole("alert").filter({ hasText: /\S/ });
  const text = await ((await alerts.count()) ? alerts : page.locator("body")).first().innerText();
  return { url: page.url(), text, png: (await page.screenshot()).toString("base64") };
}

async function rfmcpEndAttempt(id) {
  await userOf(id).attempt.end();
}

function rfmcpPlaywrightChromium(playwright) {
  return playwright.chromium.executablePath();
}

// A Node process that Browser started itself shares robot's process group, and nothing ends it if robot is killed.
function rfmcpLiveAsLongAs(parent) {
  if (process.ppid !== parent) return;
  process.removeAllListeners("SIGINT").on("SIGINT", () => {});
  rfmcpLiveAsLongAs.timer ??= setInterval(() => {
    try {
      process.kill(parent, 0);
      if (process.ppid === parent) return;
    } catch {}
    process.exit(1); // Playwright ends its browsers on exit.
  }, 200).unref();
}

module.exports = {
  rfmcpAdopt,
  rfmcpForget,
  rfmcpPasskeys,
  rfmcpSetVerified,
  rfmcpBeginAttempt,
  rfmcpNavigate,
  rfmcpAttemptOutcome,
  rfmcpLook,
  rfmcpEndAttempt,
  rfmcpPlaywrightChromium,
  rfmcpLiveAsLongAs,
};
