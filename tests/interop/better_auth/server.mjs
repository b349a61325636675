// A staging site on better-auth, over HTTPS: passkeys, passwords with TOTP, and an MCP server behind its OAuth.
// It prints its origin when it is ready. Under /test/, a test reads its counts and ends its sessions and tokens.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { once } from "node:events";
import { mcp, requireMcpAuth } from "@better-auth/mcp";
import { passkey } from "@better-auth/passkey";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { betterAuth } from "better-auth";
import { memoryAdapter } from "better-auth/adapters/memory";
import { getSchema } from "better-auth/db";
import { toNodeHandler } from "better-auth/node";
import { jwt, twoFactor } from "better-auth/plugins";

const [cert, key] = process.argv.slice(2).map((file) => readFileSync(file));
const page = readFileSync(new URL("page.html", import.meta.url));
const server = createServer({ cert, key, keepAliveTimeout: 600_000 }).listen(0, "127.0.0.1");
await once(server, "listening");
const origin = `https://localhost:${server.address().port}`;
const resource = `${origin}/mcp`;

const tables = {};
const counts = { logins: 0, passkey_sign_ins: 0, totp_sign_ins: 0, refreshes: 0, refused_refreshes: 0 };
const secrets = [];
// An access token is a signed JWT, which would outlive the deletion of its session.
const liveTokens = new Set();

const options = {
  baseURL: origin,
  secret: randomBytes(32).toString("hex"),
  database: memoryAdapter(tables),
  telemetry: { enabled: false },
  rateLimit: { enabled: false },
  emailAndPassword: { enabled: true },
  plugins: [
    jwt(),
    twoFactor({ skipVerificationOnEnable: true }),
    passkey({ rpID: "localhost", origin }),
    mcp({
      resource,
      loginPage: "/login",
      consentPage: "/consent",
      scopes: ["notes", "offline_access"],
      allowDynamicClientRegistration: true,
      allowUnauthenticatedClientRegistration: true,
      refreshTokenReuseInterval: 0, // A refresh token works only once.
    }),
  ],
};
for (const name of [...Object.keys(getSchema(options)), "verification"]) tables[name] = [];
const auth = betterAuth(options);

const serveMcp = requireMcpAuth(
  auth,
  (request, claims) => {
    const { id, email } = tables.user.find((user) => user.id === claims.sub);
    const handler = createMcpHandler(() => {
      const tools = new McpServer({ name: "staging", version: "1" });
      tools.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: JSON.stringify({ id, email }) }] }));
      return tools;
    });
    return handler.fetch(request);
  },
  { resource },
);

async function serveTokens(request) {
  const isRefresh = new URLSearchParams(await request.clone().text()).get("grant_type") === "refresh_token";
  const response = await auth.handler(request);
  if (response.ok) {
    const tokens = await response.clone().json();
    liveTokens.add(tokens.access_token);
    secrets.push(tokens.access_token, tokens.refresh_token);
    counts[isRefresh ? "refreshes" : "logins"]++;
  } else if (isRefresh) {
    counts.refused_refreshes++;
  }
  return response;
}

async function serveCounting(name, request) {
  const response = await auth.handler(request);
  if (response.ok) counts[name]++;
  return response;
}

function serve(request) {
  switch (new URL(request.url).pathname) {
    case "/login":
    case "/consent":
      return new Response(page, { headers: { "Content-Type": "text/html" } });
    case "/mcp":
      if (!liveTokens.has(request.headers.get("authorization")?.replace("Bearer ", ""))) {
        request.headers.delete("authorization");
      }
      return serveMcp(request);
    case "/api/auth/oauth2/token":
      return serveTokens(request);
    case "/api/auth/passkey/verify-authentication":
      return serveCounting("passkey_sign_ins", request);
    case "/api/auth/two-factor/verify-totp":
      return serveCounting("totp_sign_ins", request);
    case "/test/counts":
      return Response.json({ ...counts, accounts: tables.user.length, passkeys: tables.passkey.length });
    case "/test/secrets":
      return Response.json([...secrets, ...tables.session.map((session) => session.token)].filter(Boolean));
    case "/test/end-access-tokens":
      liveTokens.clear();
      return new Response();
    case "/test/sign-everyone-out":
      liveTokens.clear();
      for (const name of ["session", "oauthRefreshToken", "oauthAccessToken"]) tables[name].length = 0;
      return new Response();
    default:
      return auth.handler(request);
  }
}

server.on("request", toNodeHandler(async (request) => serve(request)));
console.log(origin);
