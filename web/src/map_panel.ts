// The map's part of the page: its canvas and buttons, the read-out, and the cuts through the probe.
import type { Chart, Description, Picture, Range, Ranges } from "./calls.ts";
import { drawChart } from "./chart.ts";
import type { Change, Computation } from "./computation.ts";
import { byId, clamp, offerChoices } from "./dom.ts";
import { type Navigated, Navigation, type Pair } from "./navigation.ts";
import type { Plot } from "./plot.ts";
import { fractionOf, partOf } from "./range.ts";
import { type Look, Sheet } from "./sheet.ts";
import { Stage } from "./stage.ts";

const MOST_MAGNIFICATION = 2000;

/** The wanted range, moved and cut to lie within all that there is. */
function within(all: Range, wanted: Range): Range {
  const from = fractionOf(all, wanted.from),
    span = clamp(fractionOf(all, wanted.to) - from, 1 / MOST_MAGNIFICATION, 1);
  const start = clamp(from, 0, 1 - span);
  return partOf(all, start, start + span);
}

function showReadout(text: string): void {
  byId("readout").textContent = text.replace("\n", " → ");
}

export class MapPanel implements Navigated {
  readonly stage = new Stage();
  private canvas = byId<HTMLCanvasElement>("map");
  private drawn: Plot[] = [];
  private cuts: Chart[] = [];
  private pointer?: Pair;

  constructor(private computation: Computation, private redraw: () => void) {
    const navigation = new Navigation(this.canvas, this);
    byId("zoom-in").onclick = () => navigation.zoom(2);
    byId("zoom-out").onclick = () => navigation.zoom(-2);
    byId("home").onclick = () => this.home();
    byId("unpin").onclick = () => (this.unpin(), this.canvas.focus());
  }

  describe(description: Description, cause?: Change): void {
    const { stage } = this, before = stage.description;
    const settled = description.recomputes && !this.computation.hasWaitingChanges;
    if (settled || cause?.name === "open" || description.layer !== before?.layer) stage.wanted = {};
    if (cause) stage.describe(description, cause.name === "navigate");
    const layers = Object.entries(description.layers);
    offerChoices(
      byId("layers"),
      layers,
      description.layer,
      (layer) => this.computation.change("show", { layer }),
    );
    byId("layers").hidden = layers.length < 2;
    byId("zoom").hidden = !description.x;
    byId("unpin").hidden = !description.probe?.at.length;
    byId("cuts").hidden = !(this.probe() && description.y);
    if (description.job === before?.job) this.readProbe();
    this.redraw();
  }

  show(picture: Picture): void {
    this.stage.show(picture);
    this.readProbe();
    this.point(this.pointer);
    this.redraw();
  }

  draw(look: Look): void {
    this.drawn = this.stage.draw(new Sheet(this.canvas, look));
    const probe = this.probe();
    this.cuts.forEach((cut, axis) => {
      const sheet = new Sheet(byId(axis ? "cut-y" : "cut-x"), { ...look, em: 0.9 * look.em });
      if (probe) drawChart(sheet, cut).markX(probe[axis]);
    });
  }

  private async readProbe(): Promise<void> {
    const probe = this.probe(),
      { keeper } = this.computation,
      at = { x: probe?.[0] ?? 0, y: probe?.[1] ?? 0 };
    const [read, cut] = probe ? await Promise.all([keeper.call("read", at), keeper.call("cuts", at)]) : [];
    const description = this.stage.description!;
    const hint = description.probes && description.x
      ? "Click or tap the map to follow a point through time"
      : "";
    showReadout(this.probe() ? read?.text ?? "" : hint);
    this.cuts = cut?.cuts ?? [];
    if (probe) this.redraw();
  }

  plot([x]: Pair): Plot | undefined {
    return this.drawn.find((plot) => x <= plot.left + plot.width) ?? this.drawn.at(-1);
  }

  ranges(): Ranges {
    const { wanted, description } = this.stage;
    return { x: wanted.x ?? description?.x, y: wanted.y ?? description?.y };
  }

  probe(): number[] | undefined {
    const { probes, probe } = this.stage.description ?? {};
    return probes && probe?.at.length ? probe.at : undefined;
  }

  bringIntoView(ranges: Ranges): void {
    const { wanted, description } = this.stage;
    for (const name of ["x", "y"] as const) {
      const range = ranges[name], all = description?.[name];
      if (range && all) wanted[name] = description.recomputes ? range : within(all, range);
    }
    if (description?.recomputes) this.computation.change("navigate", ranges);
    this.redraw();
  }

  home(): void {
    this.stage.wanted = {};
    this.computation.change("set", { edits: [], without: "sweep." });
  }

  /** Where the axes are not the sweep's there is no probe, and the point is only read out. */
  async pin(at: { x: number; y: number }): Promise<void> {
    this.point(); // the cuts take room from the map, so the pointer is soon over another point
    if (this.stage.description?.probes) this.computation.change("pin", at);
    else showReadout((await this.computation.keeper.call("read", at)).text);
  }

  stepProbe([x, y]: Pair): void {
    if (this.stage.description?.probes) this.computation.change("step", { x, y });
  }

  unpin(): void {
    this.computation.change("set", { edits: ["view.probe=null"] });
  }

  async point(at?: Pair): Promise<void> {
    const plot = at && this.plot(at), bubble = byId("bubble");
    const inside = at && plot?.contains(...at);
    this.pointer = inside ? at : undefined;
    if (inside) bubble.textContent = (await this.computation.keeper.call("read", plot!.values(...at))).text;
    bubble.hidden = !this.pointer;
    if (!this.pointer) return;
    const [x, y] = this.pointer, flipped = x > this.canvas.clientWidth / 2;
    bubble.style.transform = `translate(calc(${x}px ${
      flipped ? "- 100% - 1rem" : "+ 1rem"
    }), calc(${y}px - 50%))`;
  }
}
