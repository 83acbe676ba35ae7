// Written by `wont install`. It hands OpenCode's events to Wont, and carries out the answers.

/** @typedef {{refusal?: string, context?: string, notice?: string, output?: string | Result["content"]}} Answer */
/** @typedef {{id: string, type: string, text?: string, synthetic?: boolean}} Part */
/** @typedef {{tool: string, sessionID: string, callID: string, args?: object}} Call */
/** @typedef {{output?: string, content?: {type: string, text?: string}[], metadata?: {exit?: number, wont?: string}}} Result */
/** @typedef {Call & {id: string, state?: {status: string, input?: object, error?: string}}} CallPart */
/** @typedef {{type: string, properties: {sessionID?: string, part?: CallPart, info?: {id: string, parentID?: string}}}} BusEvent */
/** @typedef {{tui: {showToast(toast: object): Promise<unknown>}}} Client */

const BINARY = "wont";

/** @param {{client: Client, directory: string}} opencode */
export const Wont = async ({ client, directory }) => {
  const [{ spawnSync }, { env, platform }] = await Promise.all(["child_process", "process"].map((name) => import(`node:${name}`)));
  /** What the `bash` tool really runs. */
  let shell = env.SHELL ?? (platform === "win32" ? "powershell" : "bash");
  /** @type {Map<string, string>} Each subagent's main session. */
  const parents = new Map();
  /** @type {Map<string, string>} Why a session needs a briefing, or "" once it has had one. */
  const starts = new Map();
  /** @type {Map<string, string>} */
  const lastWords = new Map();
  /** @type {Set<string>} The calls that Wont refused, which OpenCode reports as failed. */
  const refused = new Set();
  /** @type {Map<string, string>} What Wont said of each failed call, by its part. */
  const advice = new Map();

  /**
   * A Wont that is gone or broken stops nothing.
   * @type {(name: string, session: string, fields?: object) => Answer}
   */
  const hook = (name, session, fields) => {
    const parent = parents.get(session);
    const who = parent ? { session_id: parent, agent_id: session } : { session_id: session };
    const input = JSON.stringify({ hook_event_name: name, cwd: directory, ...who, ...fields });
    const options = { input, cwd: directory, encoding: "utf8", timeout: 60_000, maxBuffer: 2 ** 27, windowsHide: true };
    try {
      /** @type {Answer} */
      const answer = JSON.parse(spawnSync(BINARY, ["hook", "--agent", "opencode"], options).stdout || "{}");
      if (answer.notice) {
        client.tui.showToast({ body: { message: answer.notice, variant: "info" } }).catch(() => {});
      }
      return answer;
    } catch {
      return {};
    }
  };

  /** @type {(session: string) => string | undefined} */
  const briefing = (session) => {
    const source = starts.get(session) ?? "resume";
    starts.set(session, "");
    const name = parents.has(session) ? "SubagentStart" : "SessionStart";
    return source ? hook(name, session, { source }).context : undefined;
  };

  /** @type {(call: Call) => object} */
  const describe = (call) => ({ tool_name: call.tool, tool_use_id: call.callID, tool_input: call.args, shell });

  /**
   * No `tool.execute.after` follows a tool that fails.
   * @type {(part: CallPart) => void}
   */
  const reportFailure = (part) => {
    if (part.state?.status !== "error" || advice.has(part.id)) return;
    advice.set(part.id, "");
    if (refused.delete(part.callID)) return;
    const fields = { ...describe({ ...part, args: part.state.input }), error: part.state.error };
    advice.set(part.id, hook("PostToolUseFailure", part.sessionID, fields).context ?? "");
  };

  return {
    /** @param {{mcp?: object, shell?: string}} config */
    config: async (config) => {
      shell = config.shell ?? shell;
      config.mcp = { wont: { type: "local", command: [BINARY, "mcp"] }, ...config.mcp };
    },

    /** @param {{event: BusEvent}} bus */
    event: async ({ event }) => {
      const { info, part, sessionID } = event.properties;
      if (event.type === "message.part.updated" && part) {
        reportFailure(part);
      } else if (event.type === "session.created" && info) {
        starts.set(info.id, starts.get(info.id) ?? "startup");
        if (info.parentID) parents.set(info.id, parents.get(info.parentID) ?? info.parentID);
      } else if (event.type === "session.compacted" && sessionID) {
        hook("PreCompact", sessionID);
        starts.set(sessionID, "compact");
      } else if (event.type === "session.idle" && sessionID) {
        const name = parents.has(sessionID) ? "SubagentStop" : "Stop";
        hook(name, sessionID, { last_assistant_message: lastWords.get(sessionID) });
        lastWords.delete(sessionID);
      }
    },

    /** @type {(input: {sessionID: string}, output: {message: {id: string}, parts: Part[]}) => Promise<void>} */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const told = [briefing(sessionID)];
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (typed.length > 0 && !parents.has(sessionID)) {
        const prompt = typed.map((part) => part.text).join("\n");
        told.push(hook("UserPromptSubmit", sessionID, { prompt }).context);
      }
      const text = told.filter(Boolean).join("\n\n");
      const last = parts.at(-1);
      if (text && last) {
        // Parts are kept in the order of their ids.
        const part = { id: `${last.id}w`, sessionID, messageID: message.id, type: "text", text, synthetic: true };
        parts.push(part);
      }
    },

    /**
     * What is added here lasts for one request, so it is added to each.
     * @type {(input: object, output: {messages: {parts: CallPart[]}[]}) => Promise<void>}
     */
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const { id, state } of messages.flatMap((message) => message.parts)) {
        const text = advice.get(id);
        if (text && state && !state.error?.endsWith(text)) state.error += `\n\n${text}`;
      }
    },

    /** @param {{sessionID: string, agent: string}} request */
    "chat.params": async ({ sessionID, agent }) => {
      if (agent !== "title") hook("PostToolBatch", sessionID);
    },

    /** @type {(input: {sessionID: string}, output: {text: string}) => Promise<void>} */
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      lastWords.set(sessionID, text);
    },

    /** @type {(call: Call, output: {args: object}) => Promise<void>} */
    "tool.execute.before": async (call, { args }) => {
      const { refusal } = hook("PreToolUse", call.sessionID, describe({ ...call, args }));
      if (!refusal) return;
      refused.add(call.callID);
      throw new Error(refusal);
    },

    /** @type {(call: Call, result?: Result) => Promise<void>} */
    "tool.execute.after": async (call, result) => {
      if (!result) return;
      const fields = { ...describe(call), tool_response: result.content ?? result.output, exit_code: result.metadata?.exit };
      const { context, output } = hook("PostToolUse", call.sessionID, fields);
      if (typeof output === "string") result.output = output;
      else if (output) result.content = output;
      const told = [context, briefing(call.sessionID)];
      const text = told.filter(Boolean).join("\n\n");
      if (!text) return;
      if (result.content) result.content.push({ type: "text", text });
      else result.output += `\n\n${text}`;
      // OpenCode stores the result as it is now, and Wont's own words are no part of history.
      result.metadata = { ...result.metadata, wont: text };
    },
  };
};
