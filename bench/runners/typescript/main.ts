// The official TypeScript client's streaming tool runner. See internal/work for the protocol.
import { setTimeout as sleep } from "node:timers/promises";
import Anthropic from "@anthropic-ai/sdk";
import { betaZodTool } from "@anthropic-ai/sdk/helpers/beta/zod";
import { z } from "zod";

interface Work {
  url: string;
  variant: string;
  tools: number;
  conversations: number;
  warm_ups: number;
  at_once: boolean;
  result_bytes: number;
}

const work: Work = JSON.parse(process.argv[2]);
const client = new Anthropic({ baseURL: work.url, apiKey: "dummy" });
const tools = Array.from({ length: work.tools }, (_, i) =>
  betaZodTool({
    name: `tool_${i}`,
    description: "Returns a sample result for the given text.",
    inputSchema: z.object({ n: z.int(), millis: z.int(), text: z.string() }),
    run: async ({ n, millis, text }): Promise<string> => {
      if (millis > 0) await sleep(millis);
      return `result n=${n} len=${text.length};${"x".repeat(work.result_bytes)}`;
    },
  }),
);

async function converse(): Promise<void> {
  const runner = client.beta.messages.toolRunner({
    model: "claude-sonnet-5-5",
    max_tokens: 16000,
    messages: [{ role: "user", content: "Use the tools." }],
    tools,
    stream: true,
    runToolsEagerly: work.variant === "runToolsEagerly",
  });
  let text = "";
  for await (const stream of runner) {
    for await (const event of stream) {
      if (event.type === "content_block_delta" && event.delta.type === "text_delta") text = event.delta.text;
    }
  }
  if (text !== "Done.") throw new Error(`the conversation ended with ${text}`);
}

async function repeat(n: number, atOnce: boolean): Promise<void> {
  if (atOnce) await Promise.all(Array.from({ length: n }, converse));
  else for (let i = 0; i < n; i++) await converse();
}

await repeat(work.warm_ups, false);
const began = performance.now();
const spent = process.cpuUsage();
await repeat(work.conversations, work.at_once);
const { user, system } = process.cpuUsage(spent);
console.log(JSON.stringify({ cpu: (user + system) / 1e6, wall: (performance.now() - began) / 1e3 }));
