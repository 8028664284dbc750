// A canvas to draw on in CSS pixels, in the page's colours and type.
import type { Label, Run } from "./calls.ts";

export interface Look {
  paper: string;
  ink: string;
  muted: string;
  faint: string;
  accent: string;
  series: string[];
  family: string;
  em: number;
}

export function lookOfPage(): Look {
  const style = getComputedStyle(document.documentElement);
  const [paper, ink, muted, faint, accent, series] = ["stage", "text", "muted", "faint", "accent", "series"]
    .map((name) => style.getPropertyValue(`--${name}`).trim());
  return {
    paper,
    ink,
    muted,
    faint,
    accent,
    series: series.split(/\s+/),
    family: style.fontFamily,
    em: parseFloat(style.fontSize),
  };
}

export function plain(text: string): Label {
  return [{ text, italic: false, bold: false, overline: false, scale: 1, rise: 0 }];
}

export interface Placing {
  /** Which point of the label stands at the position: 0 for its start, 1 for its end. */
  along?: number;
  upwards?: boolean;
  /** A longer label shrinks to this width. */
  room?: number;
  colour?: string;
}

export class Sheet {
  readonly pen: CanvasRenderingContext2D;
  readonly em: number;

  /** Clears the canvas, and gives it `density` of its own pixels to each of these. */
  constructor(
    canvas: HTMLCanvasElement,
    readonly look: Look,
    readonly width = canvas.clientWidth,
    readonly height = canvas.clientHeight,
    density = devicePixelRatio,
  ) {
    const [columns, rows] = [width, height].map((side) => Math.max(Math.round(side * density), 1));
    if (canvas.width !== columns || canvas.height !== rows) {
      Object.assign(canvas, { width: columns, height: rows });
    }
    this.em = look.em;
    this.pen = canvas.getContext("2d", { alpha: false })!;
    this.pen.setTransform(density, 0, 0, density, 0, 0);
    this.pen.fillStyle = look.paper;
    this.pen.fillRect(0, 0, width + 1, height + 1);
    this.pen.lineJoin = "round";
  }

  colour(index: number): string {
    return index < 0 ? this.look.ink : this.look.series[index % this.look.series.length];
  }

  private measure(run: Run): number {
    this.pen.font = `${run.italic ? "italic " : ""}${run.bold ? "bold " : ""}${
      this.em * run.scale
    }px ${this.look.family}`;
    return this.pen.measureText(run.text).width;
  }

  widthOf(label: Label): number {
    return label.reduce((width, run) => width + this.measure(run), 0);
  }

  /** Digits are centred on `y`. Returns the width. */
  write(
    label: Label,
    x: number,
    y: number,
    { along = 0.5, upwards, room = Infinity, colour }: Placing = {},
  ): number {
    const { pen, em } = this, width = this.widthOf(label), shrink = Math.min(room / width, 1);
    pen.save();
    pen.translate(x, y);
    pen.rotate(upwards ? -Math.PI / 2 : 0);
    pen.scale(shrink, shrink);
    pen.fillStyle = colour ?? this.look.ink;
    let at = -along * width;
    for (const run of label) {
      const advance = this.measure(run), baseline = (0.36 - run.rise) * em;
      pen.fillText(run.text, at, baseline);
      if (run.overline) pen.fillRect(at, baseline - 0.9 * em * run.scale, advance, em / 14);
      at += advance;
    }
    pen.restore();
    return width * shrink;
  }

  /** A point that is not finite leaves a gap. */
  line(points: Iterable<[number, number]>, colour: string, width = 1, opacity = 1): void {
    const { pen } = this;
    pen.beginPath();
    let down = false;
    for (const [x, y] of points) {
      if (down) pen.lineTo(x, y);
      else pen.moveTo(x, y);
      down = Number.isFinite(x + y);
    }
    Object.assign(pen, { strokeStyle: colour, lineWidth: width * this.em / 14, globalAlpha: opacity });
    pen.stroke();
    pen.globalAlpha = 1;
  }

  disc(x: number, y: number, radius: number, colour: string, opacity = 1): void {
    const { pen } = this;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
    pen.fill();
    pen.globalAlpha = 1;
  }
}
