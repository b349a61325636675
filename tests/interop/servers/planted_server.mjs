// Each tool named bug_... has one planted bug, and the others have none.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "planted", version: "1" });
const annotations = { readOnlyHint: true, openWorldHint: false };

function tool(name, inputSchema, run, output) {
  const outputSchema = output && { value: output };
  server.registerTool(name, { inputSchema, outputSchema, annotations }, async (given) => {
    const value = await run(given);
    return { content: [{ type: "text", text: String(value) }], ...(output && { structuredContent: { value } }) };
  });
}

const Comment = z.object({
  text: z.string(),
  get replies() {
    return z.array(Comment).optional();
  },
});
const Shape = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("circle"), radius: z.number() }),
  z.object({ kind: z.literal("square"), side: z.number() }),
  z.object({ kind: z.literal("point") }),
]);

tool("bug_empty_list", { prices: z.array(z.number()) }, ({ prices }) => prices.reduce((a, b) => a + b));
tool("bug_zero", { parts: z.int().min(0).max(100) }, ({ parts }) => 100 / parts, z.number());
tool("bug_maximum", { digits: z.int().min(0).max(101) }, ({ digits }) => Math.PI.toFixed(digits));
tool("bug_negative", { width: z.int().min(-10).max(80) }, ({ width }) => "-".repeat(width));
tool("bug_null", { owner: z.object({ name: z.string() }).nullable() }, ({ owner }) => owner.name);
tool("bug_absent", { tags: z.array(z.string()).optional() }, ({ tags }) => tags.join());
tool("bug_beyond_ascii", { name: z.string() }, ({ name }) => btoa(name));
tool("bug_recursive", { thread: Comment }, ({ thread }) => {
  const styles = [{ indent: 0 }, { indent: 2 }, { indent: 4 }, { indent: 6 }];
  const indents = (comment, depth) => [styles[depth].indent, (comment.replies ?? []).map((r) => indents(r, depth + 1))];
  return indents(thread, 0);
});
tool("bug_rare_arm", { shape: Shape }, ({ shape }) => (shape.radius ?? shape.side).toFixed(1));
tool("bug_longest_list_crashes", { ids: z.array(z.boolean()).max(4) }, ({ ids }) => ids.length < 4 || process.exit(3));
tool("bug_choice_hangs", { order: z.enum(["name", "date", "size"]) }, ({ order }) => {
  return order === "size" ? new Promise(() => {}) : order;
});

tool("sound_invite", { to: z.email(), site: z.url(), id: z.uuid(), at: z.iso.datetime().optional() }, ({ to }) => to);
tool("sound_area", { shape: Shape }, ({ shape }) => shape.kind, z.string());
tool("sound_thread", { thread: Comment }, ({ thread }) => JSON.stringify(thread).length, z.int());
tool("sound_divide", { a: z.number(), b: z.number() }, ({ a, b }) => {
  if (b === 0) throw new Error("Division by zero");
  return a / b;
});

await server.connect(new StdioServerTransport());
