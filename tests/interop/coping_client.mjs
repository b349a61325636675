// The TypeScript SDK's client plays one scene against the server at the given URL, and prints what it has seen.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

const [scene, address, key] = process.argv.slice(2);
const url = new URL(address);
const options = { requestInit: { headers: key ? { Authorization: `Bearer ${key}` } : {} } };
const client = new Client({ name: "typescript", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { name: "Alice" } }));
const changed = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
const Transport = url.pathname === "/sse" ? SSEClientTransport : StreamableHTTPClientTransport;
await client.connect(new Transport(url, options));

if (scene === "call") {
  const steps = [];
  const result = await client.callTool({ name: "greet" }, undefined, { onprogress: (step) => steps.push(step.progress) });
  console.log(`${result.content[0].text} after ${steps}`);
} else if (scene === "task") {
  await client.listTools();
  for await (const message of client.experimental.tasks.callToolStream({ name: "greet" })) {
    if (message.type === "error") throw message.error;
    if (message.type === "result") console.log(message.result.content[0].text);
  }
  console.log((await client.experimental.tasks.listTasks()).tasks.map((task) => task.status).join());
} else {
  await changed;
  console.log("Changed");
}
await client.close();
