import { changeLessonSettings } from "../../lessons/store.ts";
import { storeOf } from "../../store/store.ts";
import { defineCommand } from "../../terminal/command.ts";
import { findWorkspace } from "../../workspace/locate.ts";

export default defineCommand({
  details:
    "None is learned, briefed or paused for, in this repository and for you alone. Those that there are stay stored.",
  flags: {},
  examples: ["cocktail lessons off"],
  run(_, io) {
    changeLessonSettings(storeOf(findWorkspace(io.cwd)), { off: true });
    io.out("Lessons are off for you in this repository.");
    return 0;
  },
});
