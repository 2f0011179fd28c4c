import assert from "node:assert/strict";
import { capabilityStatus, statusOf } from "../../lib/doctor/status.ts";

const shell = (facts: object) => ({ probe: "shell", onPath: true, ...facts });
const passed = (facts: object) => shell({ check: "passed", ...facts });
const via = (probe: string) => (reached: string, work?: string) => ({ probe, reached, work });
const [stdio, http, page, socket, gateway] = ["stdio", "http", "page", "websocket", "gateway"].map(via);
const failure = { outcome: "failed", operation: "arm-x" };

const TABLE = {
  OPERATIONAL: [
    [passed({ checkIsWork: true })],
    [passed({ versionOnly: true, work: "passed" })],
    [passed({ versionOnly: true, binding: "here", checkIsWork: true })],
    [shell({ work: "passed" })],
    [stdio("answered", "passed"), { observed: failure }],
    [gateway("answered", "passed")],
  ],
  TRANSPORT_ONLY: [[passed({})], [stdio("answered")], [http("answered")], [socket("answered")], [socket("reloading")]],
  TARGET_ONLY: [[page("answered")], [passed({ work: "passed", bypassesArm: true })]],
  INSTALLED_ONLY: [[shell({})], [passed({ versionOnly: true, checkIsWork: true })], [stdio("exited")], [
    stdio("not_mcp"),
  ]],
  DEGRADED: [
    [shell({ check: "timed_out" })],
    [stdio("silent")],
    [stdio("broken")],
    [http("answered", "failed")],
    [http("answered", "timed_out")],
    [stdio("answered"), { observed: failure }],
  ],
  SOCKET_BOUND_ONLY: [[http("silent")], [http("login")], [http("not_mcp")], [page("silent")], [socket("silent")], [
    socket("web_page"),
  ]],
  BOUND_ELSEWHERE: [[passed({ binding: "elsewhere" })], [socket("elsewhere")]],
  WRONG_PROJECT: [[http("answered", "elsewhere")], [passed({ work: "elsewhere" })]],
  NOT_RUNNING: [
    [shell({ check: "failed" })],
    [passed({ binding: "none", checkIsWork: true })],
    [passed({ work: "failed" })],
    [page("error")],
    [socket("refused")],
    [socket("no_instance")],
  ],
  OFFLINE: [[shell({ onPath: false })], [shell({ onPath: false, check: "failed" })], [stdio("absent")], [
    http("absent"),
  ]],
  UNCONFIGURED: [
    [{ probe: "none", why: "declined" }],
    [http("stranger")],
    [socket("no_port")],
    [gateway("login")],
    [http("absent"), { setupScriptMissing: true }],
  ],
  EXTERNAL_CHECK_REQUIRED: [[{ probe: "none", why: "external" }]],
  AMBIGUOUS_IDENTITY: [[passed({ checkIsWork: true }), { hasRival: true }]],
};

Deno.test("each kind of evidence has its status", () => {
  for (const [status, rows] of Object.entries(TABLE)) {
    for (const row of rows) assert.equal(statusOf(...row), status, JSON.stringify(row));
  }
});

Deno.test("a capability is proven by a call, never by a report", () => {
  const rows = [
    ["OFFLINE", true, undefined, "OFFLINE"],
    ["OPERATIONAL", true, failure, "OPERATIONAL"],
    ["OPERATIONAL", false, undefined, "CAPABILITY_UNKNOWN"],
    ["TRANSPORT_ONLY", true, undefined, "CAPABILITY_UNKNOWN"],
    ["OPERATIONAL", false, failure, "DEGRADED"],
    ["TARGET_ONLY", false, { outcome: "succeeded" }, "EXECUTION_REPORTED"],
  ];
  for (const [arm, proven, observed, status] of rows) assert.equal(capabilityStatus(arm, proven, observed), status);
});
