// Runs in Browser's Node process. Gives each page of a user a DevTools virtual authenticator, and follows logins.
// Private keys leave this process only for a user's state. Browser fills in the arguments named page, context and playwright.

const { createHmac } = require("node:crypto");

const GATE = "__rfmcpPasskeysReady";
const PRF = "__rfmcpPrf";
const KINDS = {
  platform: { transport: "internal", attachment: "platform", description: "a passkey in the user's device" },
  security_key: { transport: "usb", attachment: "cross-platform", description: "a security key" },
};
const AUTHENTICATOR = {
  protocol: "ctap2",
  hasResidentKey: true,
  hasUserVerification: true,
  automaticPresenceSimulation: true,
};
// A server refuses a signature counter that doesn't rise, and a copy of a state knows nothing of the logins since it
// was made. So a saved passkey counts the half seconds since 2025, which fit in Chromium's 31 bits until 2059.
const COUNTER_EPOCH = Date.UTC(2025, 0);
const COUNTER_MILLISECONDS = 500;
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
  const options = { ...AUTHENTICATOR, transport: user.kind.transport };
  const { authenticatorId } = await session.send("WebAuthn.addVirtualAuthenticator", { options });
  const send = (command, parameters) => session.send(`WebAuthn.${command}`, { authenticatorId, ...parameters });
  return async function load(ids) {
    clearing = true;
    await Promise.all([send("clearCredentials"), send("setUserVerified", { isUserVerified: user.verified })]);
    clearing = false;
    const wanted = [...user.passkeys.values()].filter(({ credentialId }) => ids?.includes(credentialId) ?? true);
    const least = user.isSaved && wanted.length && !ids ? await endOfTick() : 0;
    const counted = wanted.map((passkey) => ({ ...passkey, signCount: Math.max(passkey.signCount, least) }));
    await Promise.all(counted.map((credential) => send("addCredential", { credential })));
  };
}

// Returns the counter's present value once it is past. Chromium adds one as it signs, so no signature is ahead of the
// clock, and whoever signs next has a higher count.
async function endOfTick() {
  const elapsed = Date.now() - COUNTER_EPOCH;
  await new Promise((resolve) => setTimeout(resolve, COUNTER_MILLISECONDS - (elapsed % COUNTER_MILLISECONDS) + 1));
  return Math.floor(elapsed / COUNTER_MILLISECONDS);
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

// Returns why the user can't make or use a passkey with this attachment, if they can't. Chromium would wait for the
// user to plug in another authenticator.
function refusalOf(user, attachment) {
  const [name, kind] = Object.entries(KINDS).find(([, kind]) => kind.attachment === attachment) ?? [];
  if (!kind || kind === user.kind) return null;
  const refusal = `The page asks for ${kind.description}. Give New OAuth User authenticator=${name}.`;
  if (user.attempt) user.attempt.advice = refusal;
  return refusal;
}

// DevTools can't copy a passkey's PRF secret from one authenticator to the next, so Chromium's own PRF would work in
// only one page. This one follows from the private key, and so is the same wherever the passkey is used.
function prf(user, id, input) {
  const { privateKey } = user.passkeys.get(Buffer.from(id, "base64url").toString("base64"));
  return [...createHmac("sha256", privateKey).update(Buffer.from(input)).digest()];
}

// Runs in each page. A pop-up may ask for a passkey before Node hears of it, so the real call waits for the gate.
function gateWebAuthn({ gate, prf }) {
  if (!window.PublicKeyCredential) return;
  const wrap = (owner, name, ready, finish = (result) => result) => {
    const real = owner[name];
    owner[name] = async function (...args) {
      await ready(args[0]);
      return finish(await real.apply(this, args), args[0]);
    };
  };
  const bytes = (source) => [...new Uint8Array(source.buffer ?? source, source.byteOffset, source.byteLength)];
  const base64 = (source) => btoa(String.fromCharCode(...bytes(source)));
  const base64url = (source) => base64(source).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

  async function addPrf(credential, options) {
    const asked = options?.publicKey?.extensions?.prf;
    if (!asked || !(credential instanceof PublicKeyCredential)) return credential;
    const inputs = asked.evalByCredential?.[credential.id] ?? asked.eval;
    const outputs = [];
    for (const name of ["first", "second"]) {
      if (inputs?.[name]) outputs.push([name, new Uint8Array(await window[prf](credential.id, bytes(inputs[name])))]);
    }
    const extension = (encode) => {
      const result = credential.response instanceof AuthenticatorAttestationResponse ? { enabled: true } : {};
      if (inputs) result.results = Object.fromEntries(outputs.map(([name, output]) => [name, encode(output)]));
      return result;
    };
    const others = credential.getClientExtensionResults();
    const json = credential.toJSON();
    json.clientExtensionResults.prf = extension(base64url);
    credential.getClientExtensionResults = () => ({ ...others, prf: extension((output) => output.slice().buffer) });
    credential.toJSON = () => structuredClone(json);
    return credential;
  }

  // An authenticator that holds three passkeys makes no more, so it gets only those that it must recognize.
  async function readyToCreate(options) {
    if (!options?.publicKey) return;
    const excluded = [...(options.publicKey.excludeCredentials ?? [])].map(({ id }) => base64(id));
    const refusal = await window[gate](excluded, options.publicKey.authenticatorSelection?.authenticatorAttachment);
    if (refusal) throw new DOMException(refusal, "NotAllowedError");
  }

  // At a sign-in, a page insists on one kind of authenticator by the transports of the passkeys that it allows.
  async function readyToGet(options) {
    if (!options?.publicKey) return;
    const allowed = [...(options.publicKey.allowCredentials ?? [])];
    const allows = (way) => allowed.some(({ transports }) => !transports?.length || transports.includes(way));
    const insists = options.mediation !== "conditional" && allows("internal") !== allows("usb");
    const attachment = allows("internal") ? "platform" : "cross-platform";
    const refusal = await window[gate](null, insists ? attachment : undefined);
    if (refusal) throw new DOMException(refusal, "NotAllowedError");
  }

  wrap(CredentialsContainer.prototype, "create", readyToCreate, addPrf);
  wrap(CredentialsContainer.prototype, "get", readyToGet, addPrf);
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
    this.unreached = new Set();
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
    const origin = URL.parse(request.url())?.origin ?? "";
    if (origin.startsWith("http") && reason !== "net::ERR_ABORTED") this.unreached.add(origin);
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
    return { arrived: this.arrived, redirect: this.redirect, problem: this.problem, advice: this.advice };
  }

  get pages() {
    return this.context.pages().filter((page) => !this.pagesBefore.includes(page));
  }

  async end() {
    for (const [event, listener] of Object.entries(this.listeners)) this.context.off(event, listener);
    await Promise.all(this.pages.map((page) => page.close()));
  }
}

async function rfmcpAdopt(context, id, authenticator) {
  const user = userOf(id);
  user.kind = KINDS[authenticator];
  user.context = context;
  await Promise.all([
    context.exposeBinding(GATE, ({ page }, ids, attachment) => refusalOf(user, attachment) ?? prepare(user, page, ids)),
    context.exposeBinding(PRF, (_, passkey, input) => prf(user, passkey, input)),
    context.addInitScript(gateWebAuthn, { gate: GATE, prf: PRF }),
  ]);
}

// The cookies are null while the user has no context, as after the suite has closed the browser.
async function rfmcpBelongings(id) {
  const user = userOf(id);
  const cookies = (await user.context?.cookies().catch(() => null)) ?? null;
  return { passkeys: [...user.passkeys.values()], cookies };
}

// Takes over what others who share the user's state have changed. A cookie that Chromium refuses is left out.
async function rfmcpRestore(id, passkeys, cookies, goneCookies) {
  const user = userOf(id);
  user.isSaved = true;
  user.passkeys = new Map(passkeys.map((passkey) => [passkey.credentialId, passkey]));
  for (const { name, domain, path } of goneCookies) await user.context.clearCookies({ name, domain, path });
  await Promise.allSettled(cookies.map((cookie) => user.context.addCookies([cookie])));
  return rfmcpBelongings(id);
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

// Returns the sites for which a request of the login has failed, be it for a page, a script or data.
function rfmcpUnreached(id) {
  return [...userOf(id).attempt.unreached];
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
  rfmcpBelongings,
  rfmcpRestore,
  rfmcpForget,
  rfmcpPasskeys,
  rfmcpSetVerified,
  rfmcpBeginAttempt,
  rfmcpNavigate,
  rfmcpAttemptOutcome,
  rfmcpUnreached,
  rfmcpLook,
  rfmcpEndAttempt,
  rfmcpPlaywrightChromium,
  rfmcpLiveAsLongAs,
};
