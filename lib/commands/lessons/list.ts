import { listedLesson } from "../../lessons/lesson.ts";
import { lessonsOf } from "../../lessons/store.ts";
import { plural } from "../../sys/text.ts";
import { defineCommand, JSON_FLAG } from "../../terminal/command.ts";
import { wrap } from "../../terminal/layout.ts";
import { findWorkspace } from "../../workspace/locate.ts";

export default defineCommand({
  details: 'A lesson is a word of a call that a tool has rejected ("no such flag"), with the call that then worked. ' +
    "Lessons are yours alone, and those that have cost the most come first.",
  flags: { json: JSON_FLAG },
  examples: ["cocktail lessons", "cocktail lessons forget python-fails", "cocktail lessons off"],
  run({ flags }, io) {
    const stored = lessonsOf(findWorkspace(io.cwd));
    const lessons = stored.lessons.map(listedLesson);
    if (flags.json) {
      io.json({ enabled: !stored.off, lessons });
      return 0;
    }
    for (const { id, text, failures, pauses, last_failed } of lessons) {
      const cost = `${plural(failures, "failure")}, ${plural(pauses, "pause")}; last failed ${
        last_failed.slice(0, 10)
      }`;
      io.out(`${io.paint("bold", id)}  ${io.paint("dim", cost)}\n${wrap(text, io.width, "  ")}\n`);
    }
    const summary = stored.off
      ? 'Lessons are off: none is learned or told. "cocktail lessons on" turns them on.'
      : lessons.length > 0
      ? `${
        plural(lessons.length, "lesson")
      }. "cocktail lessons forget ID" drops one, and "cocktail learn --accept ID" makes it a rule for the team.`
      : "No lessons yet. One is kept when a tool rejects a word of an agent's call, such as a flag or a program.";
    io.out(wrap(summary, io.width));
    return 0;
  },
});
