import { changeLessons, changeLessonSettings, lessonNamed, lessonsOf } from "../../lessons/store.ts";
import { loadRules } from "../../rules/load.ts";
import { eraseLessonId, readJournal } from "../../store/journal.ts";
import { storeOf } from "../../store/store.ts";
import { usageError } from "../../sys/errors.ts";
import { plural } from "../../sys/text.ts";
import { defineCommand, JSON_FLAG } from "../../terminal/command.ts";
import { findWorkspace } from "../../workspace/locate.ts";

export default defineCommand({
  details: "It is learned again only if the call fails again.",
  args: { usage: "ID..." },
  flags: { all: { type: "boolean", help: "Every lesson of this repository" }, json: JSON_FLAG },
  examples: ["cocktail lessons forget python-fails", "cocktail lessons forget --all"],
  run({ flags, args }, io) {
    if (flags.all === args.length > 0) {
      throw usageError("Name the lessons, or give --all", 'See "cocktail lessons list"');
    }
    const workspace = findWorkspace(io.cwd);
    const forgotten = flags.all
      ? lessonsOf(workspace).lessons.map(({ id }) => id)
      : args.map((id) => lessonNamed(workspace, id).id);
    const store = storeOf(workspace);
    changeLessonSettings(store, { readUntil: Date.now() });
    changeLessons(store, (lessons) => flags.all ? [] : lessons.filter(({ id }) => !forgotten.includes(id)));
    // The journal also names lessons that have expired. One that was accepted lives on as a rule.
    const past = flags.all
      ? readJournal(store, '"lesson"').flatMap((row) => row.kind === "lesson" ? row.lesson : [])
      : [];
    const rules = new Set(loadRules(workspace).rules.map(({ id }) => id));
    for (const id of new Set([...forgotten, ...past]).difference(rules)) eraseLessonId(store, id);
    if (flags.json) io.json({ forgotten });
    else io.out(`Forgot ${plural(forgotten.length, "lesson")}.`);
    return 0;
  },
});
