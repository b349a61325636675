// The TypeScript SDK's server behind oidc-provider, whose issuer is under a path and has only OpenID discovery.
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import Provider, { errors } from "oidc-provider";

const [port, redirectUri] = process.argv.slice(2);
const origin = `http://localhost:${port}`;
const [issuer, resource, metadata] = ["/realm", "/mcp", "/resource.json"].map((path) => origin + path);

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "static-app",
      client_secret: "the secret of static-app",
      redirect_uris: [redirectUri],
      grant_types: ["authorization_code", "refresh_token", "client_credentials"],
    },
  ],
  scopes: ["openid", "offline_access", "notes"],
  issueRefreshToken: () => true,
  features: {
    registration: { enabled: true },
    revocation: { enabled: true },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo(_, indicator) {
        if (indicator !== resource) throw new errors.InvalidTarget();
        return { scope: "notes", accessTokenFormat: "opaque" };
      },
    },
  },
});
const oidc = provider.callback();

async function mcp(request, response) {
  const value = request.headers.authorization?.replace("Bearer ", "");
  const token = value && ((await provider.AccessToken.find(value)) ?? (await provider.ClientCredentials.find(value)));
  if (token?.aud !== resource) {
    return response.writeHead(401, { "WWW-Authenticate": `Bearer scope="notes", resource_metadata="${metadata}"` }).end();
  }
  if (request.method !== "POST") return response.writeHead(405).end();
  const server = new McpServer({ name: "notes", version: "1" });
  server.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: token.accountId ?? token.clientId }] }));
  const transport = new StreamableHTTPServerTransport({});
  await server.connect(transport);
  await transport.handleRequest(request, response);
}

createServer((request, response) => {
  if (request.url === "/mcp") return mcp(request, response);
  if (request.url === "/resource.json") {
    return response.end(JSON.stringify({ resource, authorization_servers: [issuer], scopes_supported: ["notes", "x"] }));
  }
  if (!request.url.startsWith("/realm/") || request.url.includes("oauth-authorization-server")) {
    return response.writeHead(404).end();
  }
  response.setHeader("Content-Security-Policy", "default-src 'self' 'unsafe-inline'"); // its pages import a web font
  [request.originalUrl, request.url] = [request.url, request.url.slice("/realm".length)];
  oidc(request, response);
}).listen(port, "127.0.0.1");
