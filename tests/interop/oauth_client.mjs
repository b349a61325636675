// The TypeScript SDK's client signs in to the server at the given URL, refreshes, and prints what whoami says.
import { once } from "node:events";
import { createServer } from "node:http";
import { auth, UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [serverUrl, client_id, client_secret] = process.argv.slice(2);
const listener = createServer().listen(0, "127.0.0.1");
await once(listener, "listening");
const redirectUrl = `http://127.0.0.1:${listener.address().port}/done`;
const kept = { client: client_id && { client_id, client_secret } };
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript client", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => (kept.verifier = verifier),
  redirectToAuthorization: (url) => console.log(`Open ${url}`),
};
const newTransport = () => new StreamableHTTPClientTransport(new URL(serverUrl), { authProvider });
const newClient = () => new Client({ name: "typescript", version: "1" });

const redirect = once(listener, "request");
const refused = newTransport();
const refusal = await newClient().connect(refused).catch((error) => error);
if (!(refusal instanceof UnauthorizedError)) throw new Error(`Expected a refusal, but got ${refusal}`);
const [request, response] = await redirect;
response.writeHead(200, { Connection: "close" }).end("Signed in");
listener.close();
await refused.finishAuth(new URL(request.url, redirectUrl).searchParams.get("code"));
await auth(authProvider, { serverUrl });

const client = newClient();
await client.connect(newTransport());
console.log(JSON.stringify((await client.callTool({ name: "whoami" })).structuredContent));
await client.close();
