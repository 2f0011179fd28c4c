// The client's side of an MCP session. A "modern" server is opened with `server/discover`, and an older one with
// `initialize`.

// A conversation with an MCP server of either protocol generation.
import { within } from "../../sys/promises.ts";
import { isRecord, listOf, recordOf, textOf } from "../../sys/values.ts";
import { VERSION } from "../../sys/version.ts";
import type { ProbeContext } from "../evidence.ts";
import { answerTo, Breakdown, type Channel, type Message, NO_SUCH_METHOD } from "./channel.ts";

const [MODERN, LEGACY] = ["2026-07-28", "2025-11-25"];
const CLIENT = { name: "cocktail", version: VERSION };
const CAPABILITIES = { roots: {} };
const META = {
  "io.modelcontextprotocol/protocolVersion": MODERN,
  "io.modelcontextprotocol/clientCapabilities": CAPABILITIES,
  "io.modelcontextprotocol/clientInfo": CLIENT,
};
/** How often a server may answer one request with questions of its own. */
const MAX_ROUNDS = 5;
const MAX_PAGES = 200;

/** The server answered with a JSON-RPC error. */
class Refusal extends Error {
  constructor(readonly code: unknown, message: string) {
    super(message);
  }
}

export class McpSession {
  protocol: string | undefined;
  #offersTools = false;
  #lastId = 0;

  constructor(private channel: Channel, private context: ProbeContext) {}

  /**
   * Waits `discoveryMs` for an answer to `server/discover`, which an older server may never give, and then tries
   * `initialize`. Zero goes straight to `initialize`.
   */
  async open(discoveryMs: number): Promise<void> {
    const discovery = discoveryMs
      ? this.#ask("server/discover", {}, MODERN).catch(() => undefined)
      : Promise.resolve(undefined);
    const isModern = (result: Message | undefined) => {
      if (!listOf(result?.supportedVersions).includes(MODERN)) return false;
      return this.#opened(MODERN, result);
    };
    if (isModern(await within(discovery, discoveryMs))) return;
    let result: Message;
    try {
      result = await this.#ask(
        "initialize",
        { protocolVersion: LEGACY, capabilities: CAPABILITIES, clientInfo: CLIENT },
        undefined,
      );
    } catch (error) {
      // A modern server that was slow to start has answered by now.
      if (isModern(await within(discovery, error instanceof Refusal ? discoveryMs : 0))) return;
      if (!(error instanceof Refusal)) throw error;
      throw new Breakdown(
        error.code === NO_SUCH_METHOD ? "not_mcp" : "broken",
        `It refused the handshake: ${error.message}`,
      );
    }
    const protocol = textOf(result.protocolVersion);
    if (!protocol || !/^[\w.-]+$/.test(protocol)) {
      throw new Breakdown("not_mcp", "Its answer to initialize names no MCP version");
    }
    this.#opened(protocol, result);
    await this.channel.send({ jsonrpc: "2.0", method: "notifications/initialized" }, {
      "mcp-protocol-version": protocol,
    });
  }

  /** A modern server asks its questions in a result, and the request is then made again with the answers. */
  async request(method: string, params: Message, headers?: Record<string, string>): Promise<Message> {
    let result = await this.#ask(method, params, this.protocol, headers);
    for (let round = 0; round < MAX_ROUNDS && result.resultType === "input_required"; round++) {
      const answers = Object.entries(recordOf(result.inputRequests))
        .map(([key, question]) => [key, isRecord(question) && answerTo(question, this.context)]);
      if (answers.some(([, answer]) => !answer)) break;
      const again = { ...params, inputResponses: Object.fromEntries(answers), requestState: result.requestState };
      result = await this.#ask(method, again, this.protocol, headers);
    }
    return result;
  }

  async listTools(): Promise<Message[]> {
    const tools = new Map<unknown, Message>();
    let cursor: string | undefined;
    for (let page = 0; page < MAX_PAGES; page++) {
      const result = await this.request("tools/list", { cursor }).catch((error): Message => {
        if (error instanceof Refusal && cursor === "") return { tools: [] };
        if (error instanceof Refusal && error.code === NO_SUCH_METHOD && !this.#offersTools) return { tools: [] };
        throw error;
      });
      if (!Array.isArray(result.tools)) throw new Breakdown("broken", "Its answer to tools/list has no list");
      const before = tools.size;
      for (const tool of result.tools) if (isRecord(tool)) tools.set(tool.name, tool);
      // The protocol allows an empty cursor, but some servers send one to mean "no more". Given it back, those refuse
      // it or start their list again.
      const repeats = cursor === "" && tools.size === before;
      if (typeof result.nextCursor !== "string" || repeats) return [...tools.values()];
      cursor = result.nextCursor;
    }
    throw new Breakdown("broken", `Its tool list has no end after ${MAX_PAGES} pages`);
  }

  #opened(protocol: string, result: Message | undefined): true {
    this.protocol = protocol;
    this.#offersTools = isRecord(result?.capabilities) && "tools" in result.capabilities;
    return true;
  }

  async #ask(
    method: string,
    params: Message,
    protocol: string | undefined,
    extra: Record<string, string> = {},
  ): Promise<Message> {
    const name = textOf(params.name ?? params.uri);
    const modern = protocol === MODERN;
    const mirrored = Object.entries(
      modern ? { "mcp-method": method, ...(name && { "mcp-name": name }), ...extra } : {},
    );
    const headers = {
      ...(protocol && { "mcp-protocol-version": protocol }),
      ...Object.fromEntries(mirrored.map(([header, value]) => [header, headerValue(value)])),
    };
    const request = {
      jsonrpc: "2.0",
      id: ++this.#lastId,
      method,
      params: modern ? { ...params, _meta: META } : params,
    };
    const { result, error } = await this.channel.send(request, headers) ?? {};
    if (isRecord(result) && !error) return result;
    throw isRecord(error)
      ? new Refusal(error.code, String(error.message))
      : new Refusal(undefined, "The reply has no result");
  }
}

/** A header holds plain ASCII only. The protocol sends any other text in base64, between markers. */
function headerValue(text: string): string {
  const isPlain = /^[ -~]*$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${new TextEncoder().encode(text).toBase64()}?=`;
}
