// What has been said in a conversation, built from AG-UI's events.

/** @typedef {{type: string, text?: string, source?: {type: string, value: string, mimeType: string}, metadata?: {filename?: string}}} Part */
/** @typedef {string | Part[]} Content */
/** @typedef {{id: string, kind: "user", content: Content, isQueued?: boolean}} Said */
/** @typedef {{id: string, kind: "assistant" | "reasoning", text: string}} Written */

/**
 * @typedef {object} Call
 * @property {string} id
 * @property {"call"} kind
 * @property {string} name
 * @property {string} input as JSON
 * @property {Entry[]} entries of its sub-agent
 * @property {string} [progress]
 * @property {{content: Content, failed: boolean}} [result]
 */

/** @typedef {Said | Written | Call} Entry */

export class Transcript {
  /** @type {Entry[]} */
  entries = [];

  /** @type {Map<string, Call>} */
  calls = new Map();

  /** @type {Map<string, Written>} */
  #written = new Map();

  /** @param {any} event */
  take(event) {
    switch (event.type) {
      case "MESSAGES_SNAPSHOT":
        this.entries = [];
        this.calls.clear();
        this.#written.clear();
        for (const message of event.messages) this.#takeMessage(message);
        break;
      case "TEXT_MESSAGE_CONTENT":
        this.#write("assistant", event.messageId, event.delta, event.subagentRunId);
        break;
      case "REASONING_MESSAGE_CONTENT":
        this.#write("reasoning", event.messageId, event.delta, event.subagentRunId);
        break;
      case "TOOL_CALL_START": // it comes again if a person has edited the input
        this.#call(event.toolCallId, event.toolCallName, event.subagentRunId).input = "";
        break;
      case "TOOL_CALL_ARGS":
        this.#change(event.toolCallId, (call) => (call.input += event.delta));
        break;
      case "ACTIVITY_SNAPSHOT":
        this.#takeMessage({ ...event, role: "activity" });
        break;
      case "TOOL_CALL_RESULT":
        this.#takeMessage(event);
    }
  }

  /** @param {any} message */
  #takeMessage({ id, role, content, subagentRunId, toolCalls = [], toolCallId, metadata }) {
    switch (role) {
      case "user":
        this.entries.push({ id, kind: role, content });
        break;
      case "reasoning":
      case "assistant":
        if (content) this.#write(role, id, content, subagentRunId);
        for (const made of toolCalls) this.#call(made.id, made.function.name, subagentRunId).input = made.function.arguments;
        break;
      case "activity":
        this.#change(content.toolCallId, (call) => (call.progress = content.note));
        break;
      case "tool":
        this.#change(toolCallId, (call) => (call.result = { content, failed: Boolean(metadata?.failed) }));
    }
  }

  /** @param {Written["kind"]} kind @param {string} id @param {string} more @param {string} [caller] */
  #write(kind, id, more, caller) {
    const entry = this.#written.get(id) ?? this.#add(this.#written, { id, kind, text: "" }, caller);
    entry.text += more;
  }

  /** @param {string} id @param {string} name @param {string} [caller] */
  #call(id, name, caller) {
    return this.calls.get(id) ?? this.#add(this.calls, { id, kind: "call", name, input: "", entries: [] }, caller);
  }

  /** @template {Entry} E @param {Map<string, E>} index @param {E} entry @param {string} [caller] the call whose sub-agent it is from */
  #add(index, entry, caller = "") {
    index.set(entry.id, entry);
    (this.calls.get(caller) ?? this).entries.push(entry);
    return entry;
  }

  /** @param {string} id @param {(call: Call) => void} change */
  #change(id, change) {
    const call = this.calls.get(id);
    if (call) change(call);
  }
}
