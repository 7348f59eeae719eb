// Connects OpenCode to Tacit. `tacit setup opencode` writes this file anew, and `--undo` removes it.
import { execFile } from "node:child_process";

const TACIT = ["tacit"];
// Tacit keeps a shorter deadline of its own.
const TIMEOUT_MS = 10_000;

/** Never fails: without Tacit, or without an answer, the chat goes on as it would have. */
function ask(event) {
  return new Promise((resolve) => {
    const [program, ...options] = TACIT;
    const settings = { timeout: TIMEOUT_MS, windowsHide: true };
    const child = execFile(program, [...options, "hook", "opencode"], settings, (_, answer) => resolve(answer));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

/** The user's copy of this file and the project's are both loaded. The first serves the folder. */
function serves(folder) {
  const owners = (globalThis[Symbol.for("tacit")] ??= new Map());
  if (!owners.has(folder)) owners.set(folder, import.meta.url);
  return owners.get(folder) === import.meta.url;
}

/** Each method gives the text to add, which may be empty. */
function chatsIn(cwd, parentOf, show) {
  const chats = new Map();
  let ending = Promise.resolve();

  async function tell(id, hook_event_name, fields) {
    const parent = await chatOf(id).parent;
    const names = parent ? { session_id: parent, agent_id: id } : { session_id: id };
    const answer = await ask({ hook_event_name, cwd, ...names, ...fields });
    if (answer.systemMessage) show(answer.systemMessage);
    return answer.hookSpecificOutput?.additionalContext ?? "";
  }

  function chatOf(id) {
    if (!chats.has(id)) chats.set(id, { parent: parentOf(id).catch(() => undefined), answers: [] });
    return chats.get(id);
  }

  return {
    async prompted(id, prompt) {
      const chat = chatOf(id);
      const start = (await chat.parent) ? "SubagentStart" : "SessionStart";
      await ending;
      const brief = chat.isOpen ? "" : await tell(id, start, { source: "resume" });
      chat.isOpen = chat.isInTurn = true;
      return [brief, await tell(id, "UserPromptSubmit", { prompt })].filter(Boolean).join("\n\n");
    },
    ran: (id, tool_name, tool_input, tool_response) => tell(id, "PostToolUse", { tool_name, tool_input, tool_response }),
    said(id, text) {
      chatOf(id).answers.push(text);
    },
    compacted: (id) => tell(id, "PreCompact"),
    ended(id) {
      const chat = chatOf(id);
      const last_assistant_message = chat.answers.splice(0).join("\n\n");
      if (!chat.isInTurn && !last_assistant_message) return ending;
      chat.isInTurn = false;
      return (ending = ending.then(() => tell(id, "Stop", { last_assistant_message })));
    },
    saved: () => ending,
    has: (id) => chats.has(id),
  };
}

/** OpenCode 1 */
async function server({ client, directory }) {
  if (!serves(directory)) return {};
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data?.parentID;
  const show = (message) => client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {});
  const chats = chatsIn(directory, parentOf, show);
  const summarising = new Set();
  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      const text = typed.length > 0 && (await chats.prompted(sessionID, typed.join("\n")));
      // Parts are ordered by their ids.
      if (text) parts.push({ id: `${parts.at(-1).id}t`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    async "tool.execute.after"({ tool, sessionID, args }, result) {
      // An MCP tool's result has another form.
      if (typeof result?.output !== "string") return;
      const text = await chats.ran(sessionID, tool, args, { output: result.output, exit_code: result.metadata?.exit });
      if (text) result.output += `\n\n${text}`;
    },
    async "experimental.text.complete"({ sessionID, messageID }, { text }) {
      if (!summarising.has(messageID)) chats.said(sessionID, text);
    },
    async event({ event: { type, properties } }) {
      if (type === "message.updated" && properties.info.summary === true) summarising.add(properties.info.id);
      if (type === "session.compacted") await chats.compacted(properties.sessionID);
      if (type === "session.idle") await chats.ended(properties.sessionID);
    },
    dispose: chats.saved,
  };
}

/** OpenCode 2, which loads one plugin of each id. */
async function setup({ location, session, tool, event }) {
  const chats = chatsIn(location.directory, async (sessionID) => (await session.get({ sessionID })).parentID, () => {});
  // The text is kept beside the message, so that it outlives a restart and is not shown as typed.
  await session.hook("prompt", async (prompt) => {
    const tacit = await chats.prompted(prompt.sessionID, prompt.prompt.text);
    if (tacit) prompt.metadata = { ...prompt.metadata, tacit };
  });
  await session.hook("context", (request) => {
    const added = (message) => [...message.content, { type: "text", text: message.metadata.tacit }];
    request.messages = request.messages.map((it) => (it.metadata?.tacit ? { ...it, content: added(it) } : it));
  });
  await tool.hook("execute.after", async (call) => {
    const { content, metadata } = call.result ?? {};
    if (!Array.isArray(content)) return;
    const output = content[0]?.text;
    const text = await chats.ran(call.sessionID, call.tool, call.input, { output, exit_code: metadata?.exit });
    if (text) call.result = { ...call.result, content: [...content, { type: "text", text }] };
  });
  await session.hook("compaction", async ({ sessionID }) => void (await chats.compacted(sessionID)));
  // `opencode run` waits for this before it exits. The events below also tell of a turn that failed.
  await session.hook("experimental.idle", async ({ sessionID }) => void (await chats.ended(sessionID)));
  const stop = new AbortController();
  const follow = async () => {
    for await (const { type, data } of event.subscribe({ signal: stop.signal })) {
      // It tells of other folders' chats too.
      if (!chats.has(data?.sessionID)) continue;
      if (type === "session.text.ended") chats.said(data.sessionID, data.text);
      if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) chats.ended(data.sessionID);
    }
  };
  follow().catch(() => {});
  return () => chats.saved().then(() => stop.abort());
}

export default { id: "tacit", server, setup };
