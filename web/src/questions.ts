// The scene's questions. A click reveals an answer, and the key A reveals the next one.
import type { Description } from "./calls.ts";
import { byId, create, labelNodes } from "./dom.ts";

export class Questions {
  private shown = "";

  constructor() {
    addEventListener("keydown", (event) => {
      const isTyped = event.target instanceof Element && event.target.matches("input[type=text], select");
      const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey && !event.repeat;
      if (event.key.toLowerCase() === "a" && isPlain && !isTyped) this.revealNext();
    });
  }

  describe({ questions }: Description): void {
    const text = JSON.stringify(questions);
    if (text === this.shown) return;
    this.shown = text;
    byId("questions").hidden = questions.length === 0;
    byId("question-list").replaceChildren(...questions.map(({ question, answer }) => {
      return create(
        "details",
        create("summary", ...labelNodes(question)),
        create("p", ...labelNodes(answer)),
      );
    }));
  }

  /** After the last answer, it hides them all again. */
  private revealNext(): void {
    const all = Array.from(byId("question-list").querySelectorAll("details"));
    const next = all.find((each) => !each.open);
    all.forEach((each) => each.open = next ? each.open || each === next : false);
    next?.scrollIntoView({ block: "nearest" });
  }
}
