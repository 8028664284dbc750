// The live page: it joins the panels to the computation, and draws them when something has changed.
import type { Description, Picture } from "./calls.ts";
import { type Change, Computation, type Listener } from "./computation.ts";
import { byId, create, labelNodes, offerChoices } from "./dom.ts";
import { download, pictureFile, sceneFile, tableFile } from "./downloads.ts";
import { Lesson } from "./lesson.ts";
import { MapPanel } from "./map_panel.ts";
import { MotionPanel } from "./motion_panel.ts";
import { Questions } from "./questions.ts";
import type { Kit } from "./remote.ts";
import { type Look, lookOfPage } from "./sheet.ts";
import { Sliders, stopPlaying } from "./sliders.ts";
import { DETAIL_FROM } from "./stage.ts";

const METHOD_NAMES: Record<string, string | undefined> = { master: "Master eq." };

/** A message that starts with a key's path keeps its case. */
function sentence(text: string): string {
  if (/^\w+[._]\w/.test(text)) return text.replace(/^parameters\./, "");
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export class Page implements Listener {
  readonly lesson: Lesson;
  private computation: Computation;
  private map: MapPanel;
  private motion: MotionPanel;
  private sliders: Sliders;
  private questions = new Questions();
  private looks?: { map: Look; motion: Look };
  private stale = new Set<"map" | "motion">();
  private job = { number: -1, start: 0, milliseconds: 0 };
  private picture?: Picture;
  private heading = "";

  constructor(kit: Kit) {
    const computation = this.computation = new Computation(kit, this);
    this.map = new MapPanel(computation, () => this.redraw("map"));
    this.motion = new MotionPanel(kit, () => this.redraw("motion"));
    this.sliders = new Sliders(computation);
    this.lesson = new Lesson(computation, (message) => this.failed(message));
    this.offerDownload(
      "png",
      "png",
      () => pictureFile(computation, this.map.stage, this.lesson.figure.stamp),
    );
    this.offerDownload("csv", "csv", () => tableFile(computation, this.map.stage));
    this.offerDownload("scene", "json", () => sceneFile(computation));
    byId("theme").onclick = () => this.setTheme(!document.documentElement.classList.contains("dark"));
    const darkSystem = matchMedia("(prefers-color-scheme: dark)");
    darkSystem.onchange = () => this.setTheme(darkSystem.matches);
    this.setTheme(darkSystem.matches);
    byId("message").onclick = () => byId("message").textContent = "";
    const poster = byId("poster");
    poster.onpointerdown = poster.onwheel = () => poster.hidden = true;
    const sizes = new ResizeObserver(() => this.restyle());
    document.querySelectorAll("canvas").forEach((canvas) => sizes.observe(canvas));
  }

  private offerDownload(name: string, ending: string, make: () => Promise<Blob>): void {
    const button = byId<HTMLButtonElement>(`save-${name}`);
    button.onclick = async () => {
      if (button.ariaBusy === "true") return;
      button.ariaBusy = "true";
      stopPlaying();
      await make().then(
        (file) => download(file, this.lesson.figure.title, ending),
        (error) => this.failed(error.message),
      );
      button.ariaBusy = "false";
    };
  }

  private setTheme(dark: boolean): void {
    document.documentElement.classList.toggle("dark", dark);
    byId("theme").textContent = dark ? "Light" : "Dark";
    this.restyle();
  }

  private restyle(): void {
    this.looks = undefined;
    this.redraw("map");
    this.redraw("motion");
  }

  private redraw(panel: "map" | "motion"): void {
    if (!this.stale.size) requestAnimationFrame(() => this.draw());
    this.stale.add(panel);
  }

  private draw(): void {
    const { stale } = this;
    this.stale = new Set();
    if (!this.looks) {
      const look = lookOfPage();
      this.looks = { map: look, motion: { ...look, em: 0.9 * look.em } };
    }
    stale.forEach((panel) => this[panel].draw(this.looks![panel]));
    if (!stale.has("map") || !this.picture) return;
    const { job, done } = this.picture, { memoryBytes } = this.computation;
    dispatchEvent(new CustomEvent("qfringe-drawn", { detail: { job, done, memoryBytes } }));
  }

  /** The file's own picture stands in until the live one is nearly as good, or is wanted. */
  private open(description: Description): void {
    const { title, notes, picture } = this.lesson.figure;
    document.title = title;
    byId("notes").replaceChildren(...notes.cloneNode(true).childNodes);
    Object.assign(byId("poster"), {
      src: picture,
      hidden: description.edits.length > 0 || description.job === this.job.number,
    });
    if (description.job !== this.job.number) this.map.stage.clear();
    byId("still").hidden = true;
    byId("live").hidden = false;
  }

  private showHeading({ title, equations }: Description): void {
    const heading = JSON.stringify([title, equations, this.lesson.figure.title]);
    if (heading === this.heading) return;
    this.heading = heading;
    byId("title").replaceChildren(...(title.length ? labelNodes(title) : [this.lesson.figure.title]));
    byId("equations").replaceChildren(...equations.map((line) => create("div", ...labelNodes(line))));
  }

  described(description: Description, cause?: Change): void {
    if (cause?.name === "open") this.open(description);
    else byId("poster").hidden = true;
    if (description.job !== this.job.number) {
      this.job = { number: description.job, start: performance.now(), milliseconds: 0 };
      this.showStatus("Computing…", true);
    }
    byId("message").textContent = "";
    if (cause?.name === "open") this.showWarnings(description.warnings);
    const named = (method: string): [string, string] => [method, METHOD_NAMES[method] ?? sentence(method)];
    const choose = (method: string) => this.computation.change("set", { edits: [`solver.method=${method}`] });
    offerChoices(byId("methods"), description.methods.map(named), description.method, choose);
    this.showHeading(description);
    this.questions.describe(description);
    this.sliders.describe(description.knobs, cause);
    this.map.describe(description, cause);
    this.motion.describe(description);
    if (cause) this.lesson.remember(description);
  }

  painted(picture: Picture): void {
    this.picture = picture;
    this.map.show(picture);
    if (picture.done >= DETAIL_FROM) byId("poster").hidden = true;
    if (picture.done < 1) return this.showStatus(`Computing… ${Math.floor(100 * picture.done)}%`, true);
    const milliseconds = this.job.milliseconds ||= performance.now() - this.job.start;
    const time = milliseconds < 1000
      ? `${Math.round(milliseconds)} ms`
      : `${(milliseconds / 1000).toFixed(1)} s`;
    this.showStatus(`Done in ${time} · ${picture.size}`, false);
    this.showWarnings([...this.map.stage.description!.warnings, ...picture.warnings]);
    if (picture.inaccuracy) byId("message").textContent = sentence(picture.inaccuracy);
  }

  changing(busy: boolean): void {
    byId("controls").ariaBusy = String(busy);
  }

  failed(message: string): void {
    byId("message").textContent = byId("why-still").textContent = sentence(message);
  }

  stopped(message: string): void {
    this.failed(message);
    this.showStatus("Stopped", false);
  }

  private showWarnings(warnings: string[]): void {
    byId("warnings").textContent = warnings.map(sentence).join("\n");
  }

  private showStatus(text: string, busy: boolean): void {
    byId("status").textContent = text;
    byId("stage").ariaBusy = byId("readout").ariaBusy = String(busy);
  }
}
