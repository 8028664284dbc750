// A rectangle of a sheet with two axes, and perhaps a colour bar.
import type { Axis, Label, Range, Ticks } from "./calls.ts";
import type { Engine } from "./engine.ts";
import { fractionOf, valueAt } from "./range.ts";
import type { Sheet } from "./sheet.ts";

// In units of the font's size.
const TICK = 0.4, GAP = 0.25, LINE = 1.3, BAR = 1.1;

let engine: Engine;

/** The engine chooses the ticks, by the rules of every other figure. */
export function takeTicksFrom(source: Engine): void {
  engine = source;
}

interface Bar {
  scale: Axis;
  colours: CanvasImageSource;
  under: boolean;
  over: boolean;
}

export interface Layout {
  /** Kept free for a title. */
  headroom?: number;
  /** The part of the sheet's width that it takes, with its labels. */
  from?: number;
  to?: number;
  bar?: Bar;
}

export class Plot {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
  private yTicks: Ticks;
  private barTicks?: Ticks;
  private bar?: Bar;

  constructor(readonly sheet: Sheet, readonly x: Axis, readonly y: Axis, layout: Layout) {
    const { headroom = 0, from = 0, to = sheet.width, bar } = layout;
    this.bar = bar;
    const { em } = sheet;
    this.top = Math.round(headroom + 0.7 * em);
    this.height = Math.max(Math.round(sheet.height - this.top - (TICK + GAP + 2 * LINE) * em), 1);
    this.yTicks = this.ticks(y, false);
    this.barTicks = bar && this.ticks(bar.scale, false);
    this.left = Math.round(from + this.roomFor(this.yTicks, y.label));
    const right = bar ? (BAR + 0.8) * em + this.roomFor(this.barTicks!, bar.scale.label) : em;
    this.width = Math.max(Math.round(to - this.left - right), 1);
  }

  private ticks(range: Range, horizontal: boolean): Ticks {
    const { from, to, logarithmic } = range, length = horizontal ? this.width : this.height;
    return engine.call("ticks", { range: { from, to, logarithmic }, length, em: this.sheet.em, horizontal });
  }

  /** In steps, and never less than a few digits, so that the plot holds still while its ticks change. */
  private roomFor(ticks: Ticks, label: Label): number {
    const { em } = this.sheet,
      widest = Math.max(1.8 * em, ...ticks.labels.map((each) => this.sheet.widthOf(each)));
    return (Math.ceil(widest / em / 0.6 - 0.01) * 0.6 + TICK + 2 * GAP + (label.length ? LINE : 0)) * em;
  }

  get bottom(): number {
    return this.top + this.height;
  }

  place(x: number, y: number): [number, number] {
    return [
      this.left + this.width * fractionOf(this.x, x),
      this.bottom - this.height * fractionOf(this.y, y),
    ];
  }

  /** Of the width and the height, from the bottom left. */
  fractions(x: number, y: number): [number, number] {
    return [(x - this.left) / this.width, (this.bottom - y) / this.height];
  }

  contains(x: number, y: number): boolean {
    return this.fractions(x, y).every((fraction) => fraction >= 0 && fraction <= 1);
  }

  values(x: number, y: number): { x: number; y: number } {
    const [across, up] = this.fractions(x, y);
    return { x: valueAt(this.x, across), y: valueAt(this.y, up) };
  }

  clipped(draw: () => void): void {
    const { pen } = this.sheet;
    pen.save();
    pen.beginPath();
    pen.rect(this.left, this.top, this.width, this.height);
    pen.clip();
    draw();
    pen.restore();
  }

  /** A line from top to bottom. */
  markX(x: number, colour = this.sheet.look.muted): void {
    const [at] = this.place(x, this.y.from);
    this.clipped(() => this.sheet.line([[at, this.top], [at, this.bottom]], colour, 1, 0.7));
  }

  private outline(left: number, width: number): void {
    Object.assign(this.sheet.pen, { strokeStyle: this.sheet.look.ink, lineWidth: 1 });
    this.sheet.pen.strokeRect(left - 0.5, this.top - 0.5, width + 1, this.height + 1);
  }

  /** `side` is −1 for a ruler to the left of `edge`, and 1 for one to its right. */
  private drawUpright(ticks: Ticks, label: Label, edge: number, side: number): void {
    const { sheet } = this, { em, pen } = sheet;
    pen.fillStyle = sheet.look.ink;
    const mark = (at: number, length: number) =>
      pen.fillRect(edge, Math.round(this.bottom - at - 0.5), side * length * em, 1);
    ticks.minor.forEach((at) => mark(at, TICK / 2));
    ticks.major.forEach((at, i) => {
      mark(at, TICK);
      sheet.write(ticks.labels[i], edge + side * (TICK + GAP) * em, this.bottom - at, {
        along: (1 - side) / 2,
      });
    });
    const x = edge + side * (this.roomFor(ticks, label) - LINE * em / 2), y = this.top + this.height / 2;
    sheet.write(label, x, y, { upwards: true, room: 2 * y });
  }

  drawAxes(): void {
    const { sheet, bottom } = this, { em, pen } = sheet, ticks = this.ticks(this.x, true);
    this.outline(this.left, this.width);
    this.drawUpright(this.yTicks, this.y.label, this.left, -1);
    const mark = (at: number, length: number) =>
      pen.fillRect(Math.round(this.left + at - 0.5), bottom, 1, length * em);
    ticks.minor.forEach((at) => mark(at, TICK / 2));
    ticks.major.forEach((at, i) => {
      mark(at, TICK);
      sheet.write(ticks.labels[i], this.left + at, bottom + (TICK + LINE / 2) * em);
    });
    sheet.write(this.x.label, this.left + this.width / 2, bottom + (TICK + 1.5 * LINE) * em, {
      room: this.width + 2 * em,
    });
    if (!this.bar) return;
    const left = Math.round(this.left + this.width + 0.8 * em), width = Math.round(BAR * em);
    pen.save();
    pen.scale(1, -1);
    pen.drawImage(this.bar.colours, left, -bottom, width, this.height);
    pen.restore();
    this.outline(left, width);
    const point = (base: number, height: number) =>
      this.sheet.line(
        [[left, base], [left + width / 2, base + height], [left + width, base]],
        this.sheet.look.ink,
      );
    if (this.bar.under) point(bottom, 0.5 * em);
    if (this.bar.over) point(this.top, -0.5 * em);
    this.drawUpright(this.barTicks!, this.bar.scale.label, left + width, 1);
  }
}

/** Two plots of one size, which share the label of y and the colour bar. */
export function sideBySide(sheet: Sheet, x: Axis, y: Axis, layout: Layout): Plot[] {
  const unlabelled = { ...y, label: [] };
  const whole = new Plot(sheet, x, y, layout), ticksRoom = new Plot(sheet, x, unlabelled, layout).left;
  const middle = whole.left + (whole.width + sheet.em - ticksRoom) / 2;
  return [
    new Plot(sheet, x, y, { headroom: layout.headroom, to: middle }),
    new Plot(sheet, x, unlabelled, { ...layout, from: middle }),
  ];
}
