// The scenes that the file holds, and the way from one to another. Each keeps its changes.
import { readAddress, type State, watchAddress, writeAddress } from "./address.ts";
import type { Description } from "./calls.ts";
import type { Computation } from "./computation.ts";
import { byId, clamp } from "./dom.ts";
import { stopPlaying } from "./sliders.ts";
import { fromBase64, sceneOfStamp } from "./stamp.ts";

interface Figure {
  stamp: string;
  title: string;
  notes: HTMLElement;
  picture: string;
  measured: string;
  state: State;
}

function figuresInFile(): Figure[] {
  const stamps = document.querySelectorAll<HTMLMetaElement>("meta[name=scene]");
  return Array.from(document.querySelectorAll<HTMLElement>("#still article"), (article, scene) => ({
    stamp: stamps[scene].content,
    title: article.querySelector("h1")!.textContent ?? "",
    notes: article.querySelector("p")!,
    picture: article.querySelector("img")?.src ?? "data:,",
    measured: article.dataset.measured ?? "",
    state: { scene, edits: [] },
  }));
}

export class Lesson {
  private figures = figuresInFile();
  private menu = byId<HTMLSelectElement>("scenes");
  /** The one that the keeper holds, and the one that was asked for last. */
  figure = this.figures[0];
  private wanted = 0;
  private opening = Promise.resolve();

  constructor(private computation: Computation, private complain: (message: string) => void) {
    const { figures, menu } = this;
    byId("lesson").hidden = figures.length < 2;
    menu.append(...figures.map((figure, i) => new Option(`${i + 1}\u2003\u2003${figure.title}`)));
    menu.onchange = () => this.open(figures[menu.selectedIndex].state);
    const turnPage = (step: number) =>
      this.open(figures[(this.wanted + step + figures.length) % figures.length].state);
    byId("previous").onclick = () => turnPage(-1);
    byId("next").onclick = () => turnPage(1);
    byId("reset").onclick = () => this.open({ scene: this.wanted, edits: [] });
    addEventListener("keydown", (event) => {
      const step = { PageUp: -1, PageDown: 1 }[event.key];
      if (!step || figures.length < 2 || event.ctrlKey) return;
      event.preventDefault();
      turnPage(step);
    });
    watchAddress((state) => this.open(state));
  }

  start(): Promise<void> {
    return this.open(readAddress());
  }

  private open(state: State): Promise<void> {
    const scene = this.wanted = this.menu.selectedIndex = clamp(state.scene, 0, this.figures.length - 1);
    return this.opening = this.opening.then(() => this.load(this.figures[scene], state));
  }

  /** Where the edits are refused, the scene opens without them. */
  private async load(figure: Figure, { edits, frame, layer }: State): Promise<void> {
    const { computation } = this,
      file = { scene: sceneOfStamp(figure.stamp), bytes: fromBase64(figure.measured) };
    stopPlaying();
    await computation.idle();
    this.figure = figure;
    if (await computation.change("open", { ...file, edits, frame, layer }) || !edits.length) return;
    const reason = byId("message").textContent;
    await computation.change("open", { ...file, edits: [] });
    this.complain(`The changes in the address are left out: ${reason}`);
  }

  remember({ edits, frame, frames, layer }: Description): void {
    const { figure } = this;
    figure.state = {
      scene: figure.state.scene,
      edits,
      frame: frames > 1 ? frame : undefined,
      layer: layer === "map" ? undefined : layer,
    };
    writeAddress(figure.state);
  }
}
