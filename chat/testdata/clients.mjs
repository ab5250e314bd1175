// Drives the real clients of both protocols for the Go tests. Each line of standard input is a
// command, and each line of output is what that client then shows, in words common to both.
import { createInterface } from "node:readline";
import { HttpAgent } from "@ag-ui/client";
import * as ai from "ai";

const place = { city: "Denver" }; // what the tool that runs in the browser finds
const json = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const nested = (id) => "> ".repeat(id.split("/").length - 1);

// A client warns of what it does not understand, so a warning fails the test.
const warnings = [];
console.warn = (...words) => warnings.push(words.join(" "));
console.error = () => {}; // it also returns the error

class Client {
  busy = 0;
  error = "";

  constructor({ url, id, user }) {
    Object.assign(this, { url, id, headers: { "X-User": user } });
    this.connection = new AbortController();
  }

  // All requests go to this.url, whatever it was when the client was made.
  fetch = (path, init) => fetch(this.url + path, { ...init, signal: AbortSignal.any([init.signal, this.connection.signal].filter(Boolean)) });

  inBackground(work) {
    this.busy++;
    this.error = "";
    work().catch((err) => (this.error = err.message)).finally(() => this.busy--);
  }

  moveTo({ url }) { this.url = url; }

  drop() {
    this.connection.abort(new TypeError("network error"));
    this.connection = new AbortController();
  }

  async stop() {
    const headers = { ...this.headers, "Content-Type": "application/json" };
    const res = await this.fetch(`/api/chat/${this.id}/stop`, { method: "POST", headers });
    if (!res.ok) throw new Error(await res.text());
  }
}

class Chat extends ai.AbstractChat {
  constructor(init) {
    const state = {
      status: "ready", error: undefined, messages: [],
      snapshot: (thing) => structuredClone(thing),
      pushMessage: (m) => state.messages.push(structuredClone(m)),
      popMessage: () => state.messages.pop(),
      replaceMessage: (i, m) => (state.messages[i] = structuredClone(m)),
    };
    super({ ...init, state });
  }
}

class AISDK extends Client {
  constructor(options) {
    super(options);
    this.chat = new Chat({
      id: this.id,
      transport: new ai.DefaultChatTransport({ headers: this.headers, fetch: this.fetch }),
      sendAutomaticallyWhen: (state) =>
        ai.lastAssistantMessageIsCompleteWithApprovalResponses(state) || ai.lastAssistantMessageIsCompleteWithToolCalls(state),
      onToolCall: ({ toolCall }) => void this.chat.addToolOutput({ tool: toolCall.toolName, toolCallId: toolCall.toolCallId, output: place }),
    });
  }

  open() {
    this.inBackground(async () => {
      const res = await this.fetch(`/api/chat/${this.id}`, { headers: this.headers });
      if (!res.ok) throw new Error(await res.text());
      const messages = await res.json();
      this.chat.messages = messages.length ? await ai.validateUIMessages({ messages }) : [];
      await this.chat.resumeStream();
    });
  }

  reconnect() { this.inBackground(() => this.chat.resumeStream()); }

  retry() { this.inBackground(() => this.chat.regenerate()); }

  send({ text, file }) {
    const files = file && [{ type: "file", filename: file.name, mediaType: file.type, url: `data:${file.type};base64,${file.data}` }];
    this.inBackground(() => this.chat.sendMessage({ text, files: files ?? [] }));
  }

  // With atOnce it sends the decision itself, as the docs advise, since the client may not.
  decide({ approved, reason, atOnce }) {
    const asking = this.chat.messages.flatMap((m) => m.parts).filter((part) => part.state === "approval-requested");
    this.inBackground(async () => {
      for (const part of asking) await this.chat.addToolApprovalResponse({ id: part.approval.id, approved, reason });
      if (atOnce) await this.chat.sendMessage();
    });
  }

  get status() {
    if (this.busy || this.chat.status === "streaming" || this.chat.status === "submitted") return "busy";
    const error = this.error || this.chat.error?.message;
    return error ? `error: ${error.trim()}` : "ready";
  }

  *lines() {
    for (const { role, parts } of this.chat.messages) {
      for (const part of parts) {
        if (part.type === "text") yield `${role}: ${part.text}`;
        if (part.type === "reasoning") yield `thinking: ${part.text}`;
        if (part.type === "file") yield `file: ${part.mediaType}`;
        if (part.type === "data-progress") yield `${nested(part.id)}progress: ${part.data.note}`;
        if (part.type === "data-agent" && part.data.text) yield `${nested(part.id)}assistant: ${part.data.text}`;
        if (!ai.isToolUIPart(part)) continue;
        const outcome = {
          "approval-requested": " asks",
          "output-available": ` = ${json(part.output)}`,
          "output-error": ` = ${part.errorText}`,
          "output-denied": ` = The call was denied: ${part.approval?.reason}`,
        };
        yield `${nested(part.toolCallId)}${ai.getToolName(part)} ${json(part.input)}${outcome[part.state] ?? ""}`;
      }
    }
  }
}

class AGUI extends Client {
  constructor(options) {
    super(options);
    this.agent = new HttpAgent({ url: "/ag-ui", threadId: this.id, headers: this.headers, fetch: this.fetch });
  }

  async run(parameters) {
    let toAnswer = [];
    await this.agent.runAgent(parameters, {
      onRunFinishedEvent: ({ pendingToolCallIds, event }) => void (toAnswer = event.outcome?.pendingToolCallIds && pendingToolCallIds || []),
      onRunErrorEvent: ({ event }) => void (this.error = event.message),
    });
    for (const toolCallId of toAnswer) this.agent.addMessage({ id: crypto.randomUUID(), role: "tool", toolCallId, content: json(place) });
    if (toAnswer.length) await this.run();
  }

  open() { this.inBackground(() => this.run()); }

  // The client keeps its interrupts until a stream ends, so their answers are sent again.
  reconnect() { this.inBackground(() => this.run(this.agent.pendingInterrupts.length ? { resume: this.resume } : {})); }

  retry() { this.reconnect(); }

  send({ text, file }) {
    const source = file && { type: "data", value: file.data, mimeType: file.type };
    const content = file ? [{ type: "image", source, metadata: { filename: file.name } }, { type: "text", text }] : text;
    this.inBackground(async () => {
      await this.agent.detachActiveRun(); // it reads one stream at a time
      this.agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
      await this.run();
    });
  }

  decide({ approved, reason }) {
    this.resume = this.agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: "resolved", payload: { approved, reason } }));
    this.inBackground(() => this.run({ resume: this.resume }));
  }

  get status() {
    if (this.busy) return "busy";
    return this.error ? `error: ${this.error.replace(/^HTTP \d+: /, "").trim()}` : "ready";
  }

  *lines() {
    const { messages, pendingInterrupts } = this.agent;
    const partsOf = (content) => (Array.isArray(content) ? content : [{ type: "text", text: content }]);
    const filesOf = (content) => partsOf(content).filter((part) => part.source).map((part) => `file: ${part.source.mimeType}`);
    const textOf = (content) => partsOf(content).map((part) => part.text ?? "").join("");
    for (const m of messages) {
      const depth = m.subagentRunId ? nested(`${m.subagentRunId}/`) : "";
      if (m.role === "user") yield* filesOf(m.content);
      if ((m.role === "user" || m.role === "assistant") && textOf(m.content)) yield `${depth}${m.role}: ${textOf(m.content)}`;
      if (m.role === "reasoning" && m.content) yield `thinking: ${m.content}`;
      if (m.role === "activity") yield `${depth}progress: ${m.content.note}`;
      for (const call of m.toolCalls ?? []) {
        const result = messages.find((other) => other.toolCallId === call.id);
        const asks = pendingInterrupts.some(({ toolCallId }) => toolCallId === call.id) ? " asks" : "";
        yield `${depth}${call.function.name} ${call.function.arguments}${result ? ` = ${textOf(result.content)}` : asks}`;
        if (result) yield* filesOf(result.content);
      }
    }
    for (const { metadata } of pendingInterrupts) if (metadata) yield `${metadata.step} ${json(metadata.input)} asks`;
  }
}

const clients = new Map();
for await (const line of createInterface({ input: process.stdin })) {
  const { client: name, do: action, ...options } = JSON.parse(line);
  if (action === "new") clients.set(name, new { "ai-sdk": AISDK, "ag-ui": AGUI }[options.protocol](options));
  const client = clients.get(name);
  await client[action]?.(options);
  console.log(JSON.stringify({ lines: [...client.lines()], status: client.status, warnings: warnings.splice(0) }));
}
