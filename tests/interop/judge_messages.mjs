// Reads [method, message] pairs, one a line, and prints for each whether the TypeScript SDK's client accepts it.
import { readFileSync } from "node:fs";
import * as types from "@modelcontextprotocol/sdk/types.js";

const RESULTS = {
  initialize: types.InitializeResultSchema,
  ping: types.EmptyResultSchema,
  "tools/list": types.ListToolsResultSchema,
  "tools/call": types.CallToolResultSchema,
  "resources/list": types.ListResourcesResultSchema,
  "resources/templates/list": types.ListResourceTemplatesResultSchema,
  "resources/read": types.ReadResourceResultSchema,
  "prompts/list": types.ListPromptsResultSchema,
  "prompts/get": types.GetPromptResultSchema,
  "completion/complete": types.CompleteResultSchema,
  "tasks/get": types.GetTaskResultSchema,
  "tasks/cancel": types.CancelTaskResultSchema,
  "tasks/list": types.ListTasksResultSchema,
};

function accepts(method, message) {
  if (!types.JSONRPCMessageSchema.safeParse(message).success) return false;
  if ("error" in message) return true;
  if ("result" in message) return RESULTS[method].safeParse(message.result).success;
  const union = "id" in message ? types.ServerRequestSchema : types.ServerNotificationSchema;
  const schema = union.options.find((option) => option.shape.method.value === message.method);
  return schema === undefined || schema.safeParse(message).success;
}

const lines = readFileSync(0, "utf8").trim().split("\n");
console.log(JSON.stringify(lines.map((line) => accepts(...JSON.parse(line)))));
