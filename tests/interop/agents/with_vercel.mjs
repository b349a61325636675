// An agent on the Vercel AI SDK. Its arguments are a model's API, and the runs that agents.robot describes.
import { anthropic } from "@ai-sdk/anthropic";
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText } from "ai";

const [api, runs] = process.argv.slice(2);
const models = { chat: openai.chat("gpt-5"), responses: openai("gpt-5"), messages: anthropic("claude-sonnet-4-5") };

for (const { server, stream } of JSON.parse(runs)) {
  const transport = server.url ? { type: "http", ...server } : new Experimental_StdioMCPTransport(server);
  const client = await createMCPClient({ transport });
  const options = {
    model: models[api],
    instructions: "Be brief.",
    prompt: "Where is it warmer?",
    tools: await client.tools(),
    stopWhen: stepCountIs(5),
    telemetry: { isEnabled: false },
  };
  const result = stream ? streamText(options) : await generateText(options);
  console.log(`Answer: ${await result.text}`);
  await client.close();
}
