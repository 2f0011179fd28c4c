// A scripted model on loopback that speaks the APIs of all the clients: it makes each step's call, then says "done".
export type Step = { shell: string } | { server: string; tool: string; input: object } | { patch: string };

const sse = (events: object[]) =>
  events.map((event) => `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join(
    "",
  );

function anthropic(step: Step | undefined, turn: number, request): object[] {
  const offered = (wanted: string) => request.tools.find(({ name }) => name.toLowerCase().replace(/^_/, "") === wanted);
  // Oh My Pi names tools in lower case, and reaches an MCP tool through a `write`.
  const isOmp = !request.tools?.some(({ name }) => name === "Bash") &&
    request.tools?.some(({ name }) => /^_?bash$/.test(name));
  const [name, input] = !step
    ? []
    : "shell" in step
    ? [offered("bash")?.name ?? "Bash", { command: step.shell }]
    : isOmp
    ? [offered("write").name, {
      path: `xd://mcp__${step.server.replace("-", "_")}_${step.tool}`,
      content: JSON.stringify(step.input),
    }]
    : [`mcp__${step.server}__${step.tool}`, step.input];
  const usage = { input_tokens: 100, output_tokens: 1 };
  const id = `toolu_${crypto.randomUUID().slice(0, 8)}`;
  return [
    {
      type: "message_start",
      message: { id: `m${turn}${id}`, type: "message", role: "assistant", model: request.model, content: [], usage },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: step ? { type: "tool_use", id, name, input: {} } : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: step
        ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
        : { type: "text_delta", text: "done" },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: step ? "tool_use" : "end_turn" }, usage: { output_tokens: 10 } },
    { type: "message_stop" },
  ];
}

function openai(step: Step | undefined, turn: number): object[] {
  const call = { type: "function_call", call_id: `call_${turn}` };
  const item = !step
    ? { type: "message", role: "assistant", id: "m1", content: [{ type: "output_text", text: "done" }] }
    : "shell" in step
    ? { ...call, name: "exec_command", arguments: JSON.stringify({ cmd: step.shell }) }
    : "patch" in step
    ? { ...call, type: "custom_tool_call", name: "apply_patch", input: step.patch }
    : {
      ...call,
      namespace: `mcp__${step.server.replace("-", "_")}`,
      name: step.tool,
      arguments: JSON.stringify(step.input),
    };
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  return [
    { type: "response.created", response: { id: `r${turn}` } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: `r${turn}`, usage } },
  ];
}

function google(step: Step | undefined): object[] {
  const part = !step ? { text: "done" } : {
    functionCall: "shell" in step
      ? { name: "run_shell_command", args: { command: step.shell } }
      : { name: `mcp_${step.server}_${step.tool}`, args: step.input },
  };
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }];
}

/** Use with `await using`. `requests[n]` is what the model read before step n, and so after step n - 1. */
export function scriptedModel(steps: (Step | undefined)[], beforeFirst?: () => Promise<unknown>) {
  const requests: string[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname } = new URL(request.url);
    const speak = pathname.endsWith("/messages")
      ? anthropic
      : pathname.endsWith("/responses")
      ? openai
      : /:stream/.test(pathname) && google;
    if (request.method !== "POST" || !speak) return new Response("{}", { status: 404 });
    const body = await request.text();
    const parsed = JSON.parse(body);
    // A request without tools is a side errand, such as finding a title.
    const turn = parsed.tools?.length ? requests.push(body) - 1 : -1;
    if (turn === 0) await beforeFirst?.();
    return new Response(sse(speak(steps[turn], turn, parsed)), { headers: { "content-type": "text/event-stream" } });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, requests, [Symbol.asyncDispose]: () => server.shutdown() };
}
