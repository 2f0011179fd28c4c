import assert from "node:assert/strict";
import claude from "../../lib/harness/claude/transcript.ts";
import { builtInWordings } from "../../lib/rules/wordings.ts";
import { sweep } from "../../lib/learn/mine/sweep.ts";
import { sandbox } from "../support/sandbox.ts";
import { addSession, type Turn } from "./transcripts.ts";

const LOGIN: Turn = ["editor build", "!Exit code 1\nerror: not logged in"];
const SET: Turn = ['mcp__ed__update_object {"id":"door","layer":"UI"}', "Updated"];
const GET = 'mcp__ed__get_object {"id":"door"}';
const REFUSED = "!Exit code 1\nConnection refused";

type Case = [behaviour: string, turns: Turn[], patterns: (string | null)[]];

const cases: Case[] = [
  ["P1: the same call passes after a restart", [LOGIN, ["systemctl restart editor", ""], ["editor build", "ok"]], [
    "P1",
  ]],
  ["P1: or after a stop and a start", [LOGIN, ["pkill editor", ""], ["editor start", ""], ["editor build", "ok"]], [
    "P1",
  ]],
  ["a retry that passes by itself is unclassified", [LOGIN, ["echo restart", ""], ["editor build", "ok"]], [null]],
  ["a restart that cures nothing is unclassified", [LOGIN, ["systemctl restart editor", ""], LOGIN], [null]],
  [
    "P2: what was created is not there",
    [['mcp__ed__create_object {"id":"door"}', "Created"], [GET, "!door not found"]],
    ["P2"],
  ],
  ["unless it was deleted since", [['mcp__ed__create_object {"id":"door"}', "Created"], [
    'mcp__ed__delete_object {"id":"door"}',
    "ok",
  ], [GET, "!door not found"]], [null]],
  ["P3: a call runs out of time", [["kubectl logs -f api", "!Exit code 143\nCommand timed out after 2m 0s"]], ["P3"]],
  ["P3: or timeout ends it", [["timeout 5 tail -f log", "!Exit code 124"]], ["P3"]],
  ["the words restart and timeout are no finding", [["curl --timeout 5 x", "Command timed out after 2m; restart"], [
    'mcp__ed__wait {"timeout":5}',
    "ok",
  ]], []],
  ["P4: a green status, and then no connection", [["editor status", "Connected"], ["editor build", REFUSED]], ["P4"]],
  ["an honest status is no green light", [["editor status", "not connected"], ["editor build", REFUSED]], [null]],
  ["P5: a read-back shows another value", [SET, [GET, '{"id":"door","layer":"Default"}']], ["P5"]],
  ["P5: in a shell too", [["vm update web --size large", "ok"], ["vm show web", "name: web\nsize: small"]], ["P5"]],
  ["a read-back that agrees is no finding", [SET, [GET, '{"id":"door","layer":"ui"}']], []],
  ["nor is one of another object", [SET, ['mcp__ed__get_object {"id":"wall"}', '{"layer":"Default"}']], []],
  ["an edit before the restart may be the cure", [LOGIN, ['Edit {"file_path":"a.c"}', "ok"], [
    "systemctl restart editor",
    "",
  ], ["editor build", "ok"]], []],
  ...["vm create web -n shop", "vm create web --dry-run", "cd other && vm create web", "VM_HOST=b vm create web"].map((
    create,
  ): Case => [
    `"${create}" is not contradicted by a plain read`,
    [[create, "ok"], ["vm get web", "!Exit code 1\nweb not found"]],
    [null],
  ]),
  ["P2: in the same place", [["vm create web -n shop", "ok"], ["vm get -n shop web", "!Exit code 1\nweb not found"]], [
    "P2",
  ]],
  ["an error behind a pipe is no success", [["vm create web | tail", "error: quota"], [
    "vm get web",
    "!Exit code 1\nweb not found",
  ]], [null, null]],
  ["a failing command that prints a timeout's words", [["check log", "!Exit code 1\nCommand timed out after 2s"], [
    "tidy",
    "!Exit code 2\nMCP error -32001: Request timed out",
  ]], [null, null]],
  ["a branch's name is no green light", [["git status", "On branch active-users"], ["git push", REFUSED]], [null]],
  ["nor is another host's health", [["cache ping", "PONG"], ["cache --host b get x", REFUSED]], [null]],
  ...[["size", "2G", "2048"], ["public", "yes", "true"], ["user", "me", "alice"], ["state", "in-use", "IN_USE"], [
    "password",
    "hunter2",
    "hidden",
  ]]
    .map((
      [name, given, shown],
    ): Case => [`${name} ${given} may be shown as ${shown}`, [[`vm update web --${name} ${given}`, "ok"], [
      "vm show web",
      `${name}: ${shown}`,
    ]], []]),
  ["P5: a switch that stays off", [["vm update web --public yes", "ok"], ["vm show web", "public: false"]], ["P5"]],
  ["a failing test is no tool trap", [["npm test", "!Exit code 1\nAssertionError: 1 !== 2\n1 failing"]], []],
  ["nor is a call that an edit cures", [["./build", "!Exit code 1\nbad"], ['Edit {"file_path":"a.c"}', "ok"], [
    "./build",
    "ok",
  ]], []],
  ["nor a search without a match", [["cat a | grep x", "!Exit code 1"]], []],
];

for (const [behaviour, turns, patterns] of cases) {
  Deno.test(behaviour, async () => {
    using box = sandbox();
    const files = [{ path: addSession(box, turns), session: "s", subagent: false, harness: "claude", format: claude }];
    const { clusters, failures } =
      (await sweep({ files, looked: [] }, [], { root: "/", rules: [], wordings: builtInWordings() })).report;
    assert.deepEqual(clusters.map(({ pattern }) => pattern), patterns);
    assert.equal(failures, turns.filter(([, output]) => /^!|^error: /.test(output)).length);
    for (const { pattern, evidence } of clusters) assert.equal(/\(line \d+\)/.test(evidence ?? ""), pattern !== null);
  });
}
