// An agent that talks to the `hook` tool of `cocktail serve`, which makes a long story cost one process.
import { payload } from "./hook.ts";
import { connect } from "./mcp.ts";
import { COCKTAIL, type Sandbox } from "./sandbox.ts";

/** Use with `await using`. An output that starts with `!` is that of a call that failed. */
export async function agentIn(box: Sandbox) {
  const client = await connect(box, [...COCKTAIL, "serve"]);
  const notices: string[] = [];
  let session_id = "s1";
  const tell = async (fields: object) => {
    const { content } = await client.callTool({ name: "hook", arguments: { cwd: box.project, ...fields, session_id } });
    // The server writes to the journal after its reply, and before it answers a ping.
    await client.ping();
    const { hookSpecificOutput: said, systemMessage } = JSON.parse(content[0].text || "{}");
    if (systemMessage) notices.push(systemMessage);
    const { permissionDecision: decision, permissionDecisionReason: refusal, additionalContext: advice } = said ?? {};
    return { refusal, advice, ...decision === "ask" && { isAsked: true } };
  };
  const agent = {
    notices,
    /** Begins a session, and gives its briefing. */
    async start(session: string, extra = {}) {
      session_id = session;
      return (await tell({ hook_event_name: "SessionStart", source: "startup", ...extra })).advice;
    },
    before: (command: string, extra = {}) => tell(payload(command, extra)),
    refusal: async (command: string, extra = {}) => (await agent.before(command, extra)).refusal,
    /** Reports a result, and gives the advice that it drew. */
    async after(command: string, output = "", extra = {}) {
      const result = output.startsWith("!")
        ? { hook_event_name: "PostToolUseFailure", error: `Exit code 1\n${output.slice(1)}` }
        : { hook_event_name: "PostToolUse", tool_response: { stdout: output, stderr: "" } };
      return (await tell(payload(command, { ...result, ...extra }))).advice;
    },
    async run(command: string, output = "", extra = {}) {
      await agent.before(command, extra);
      return await agent.after(command, output, extra);
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
  return agent;
}
