// The TypeScript SDK's client makes the calls in a JSON file in one revision, and prints all that it is told.
import { readFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [file, revision, target, ...args] = process.argv.slice(2);
const mode = revision >= "2026" ? { pin: revision } : "legacy";
const client = new Client({ name: "typescript", version: "1" }, { versionNegotiation: { mode } });
await client.connect(
  target.startsWith("http://")
    ? new StreamableHTTPClientTransport(new URL(target))
    : new StdioClientTransport({ command: target, args }),
);
// Once it has the list, the client holds each result to its tool's output schema.
const tools = (await client.listTools()).tools.map((tool) => tool.name);
const answers = [];
for (const call of JSON.parse(readFileSync(file, "utf8"))) {
  const { content, structuredContent, isError } = await client.callTool(call);
  answers.push({ content, structuredContent, isError });
}
console.log(JSON.stringify({ revision: client.getNegotiatedProtocolVersion(), tools, answers }));
await client.close();
