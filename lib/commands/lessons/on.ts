import { changeLessonSettings } from "../../lessons/store.ts";
import { storeOf } from "../../store/store.ts";
import { defineCommand } from "../../terminal/command.ts";
import { findWorkspace } from "../../workspace/locate.ts";

export default defineCommand({
  details: "They are on unless you have turned them off.",
  flags: {},
  examples: ["cocktail lessons on"],
  run(_, io) {
    changeLessonSettings(storeOf(findWorkspace(io.cwd)), { off: false });
    io.out("Lessons are on for you in this repository.");
    return 0;
  },
});
