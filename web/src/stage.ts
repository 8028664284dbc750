// The main picture: a map, a curve or a number, seen through the ranges that are in view.
import type { Axis, Bytes, Description, Guide, HeatMap, Picture, Range, Ranges } from "./calls.ts";
import { drawChart, TITLE_HEIGHT } from "./chart.ts";
import { create } from "./dom.ts";
import { Plot, sideBySide } from "./plot.ts";
import { plain, type Sheet } from "./sheet.ts";

/** The share of the work from which a new picture replaces a finished one that can stand in for it. */
export const DETAIL_FROM = 0.25;
const SMOOTHED_UP_TO = 4; // pixels a point; larger cells are drawn as cells
const ROOM_FOR_TWO = 44; // the least width for the data beside the theory, in units of the font's size

function paintOnto(canvas: HTMLCanvasElement, pixels: Bytes, width: number): void {
  const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width);
  if (canvas.width !== image.width || canvas.height !== image.height) {
    Object.assign(canvas, { width, height: image.height });
  }
  canvas.getContext("2d")!.putImageData(image, 0, 0);
}

function drawMap(plot: Plot, map: HeatMap, image: HTMLCanvasElement): void {
  const { pen } = plot.sheet;
  const [x0, y0] = plot.place(map.x.from, map.y.from), [x1, y1] = plot.place(map.x.to, map.y.to);
  plot.clipped(() => {
    pen.imageSmoothingEnabled = Math.abs(x1 - x0) < SMOOTHED_UP_TO * image.width &&
      Math.abs(y1 - y0) < SMOOTHED_UP_TO * image.height;
    pen.transform(x1 - x0, 0, 0, y1 - y0, x0, y0);
    pen.drawImage(image, 0, 0, 1, 1);
  });
}

function drawGuide(plot: Plot, { x, y, dashes }: Guide, overMap: boolean): void {
  const { sheet } = plot;
  const points = Array.from(x, (each, i): [number, number] => {
    const [across, down] = plot.place(each, y[i]);
    return [across, overMap ? down : plot.bottom - y[i] * plot.height];
  });
  plot.clipped(() => {
    sheet.pen.setLineDash(Array.from(dashes, (length) => length * sheet.em));
    if (overMap) sheet.line(points, "#000", 2, 0.45);
    sheet.line(points, overMap ? "#fff" : sheet.look.faint);
  });
}

function drawProbe(plot: Plot, [x, y]: number[]): void {
  const { sheet } = plot, [across, down] = plot.place(x, y);
  plot.clipped(() => {
    // Lines across the map would hide the stripe that is probed.
    const tick = 0.8 * sheet.em, radius = 0.45 * sheet.em;
    const ring = Array.from({ length: 25 }, (_, i): [number, number] => [
      across + radius * Math.cos(i * Math.PI / 12),
      down + radius * Math.sin(i * Math.PI / 12),
    ]);
    for (const [colour, width] of [["#000", 3.5], ["#fff", 1.5]] as const) {
      for (const top of [plot.top, plot.bottom - tick]) {
        sheet.line([[across, top], [across, top + tick]], colour, width);
      }
      for (const left of [plot.left, plot.left + plot.width - tick]) {
        sheet.line([[left, down], [left + tick, down]], colour, width);
      }
      sheet.line(ring, colour, width);
    }
  });
}

export class Stage {
  description?: Description;
  /** Ranges that stand in for the description's: during a gesture, or where a zoom only magnifies. */
  wanted: Ranges = {};
  private picture?: Picture;
  private image = create("canvas");
  private dataImage = create("canvas");
  private colours = create("canvas");
  /** The finished map from before a pan or a zoom. */
  private earlier?: HeatMap;
  private earlierImage = create("canvas");
  private onlyMoved = false;

  describe(description: Description, onlyMoved: boolean): void {
    if (description.job !== this.description?.job || description.layer !== this.description.layer) {
      this.onlyMoved = onlyMoved && (this.onlyMoved || this.picture?.done === 1);
    }
    this.description = description;
  }

  show(picture: Picture): void {
    if (!this.onlyMoved || picture.done >= DETAIL_FROM) {
      this.earlier = undefined;
    } else if (!this.earlier) {
      [this.earlier, this.earlierImage, this.image] = [this.picture?.map, this.image, this.earlierImage];
    }
    const { map } = this.picture = picture;
    if (!map) return;
    paintOnto(this.image, map.pixels, map.width);
    paintOnto(this.colours, map.colours, 1);
    if (map.data) paintOnto(this.dataImage, map.data, map.width);
  }

  clear(): void {
    this.picture = this.earlier = undefined;
    this.wanted = {};
  }

  private axis(name: "x" | "y", otherwise: Axis): Axis {
    const range: Range | undefined = this.wanted[name];
    return { ...(this.description?.[name] ?? otherwise), ...range };
  }

  private drawMarks(plot: Plot, overMap: boolean): void {
    const { guides = [], probes, probe } = this.description ?? {};
    guides.forEach((guide) => drawGuide(plot, guide, overMap));
    if (!probes || !probe?.at.length) return;
    if (overMap) drawProbe(plot, probe.at);
    else plot.markX(probe.at[0]);
  }

  private drawMaps(sheet: Sheet, map: HeatMap): Plot[] {
    const { em } = sheet, x = this.axis("x", map.x), y = this.axis("y", map.y);
    const bar = { scale: map.scale, colours: this.colours, under: map.under, over: map.over };
    const plots = map.data && sheet.width >= ROOM_FOR_TWO * em
      ? sideBySide(sheet, x, y, { bar, headroom: TITLE_HEIGHT * em })
      : [new Plot(sheet, x, y, { bar })];
    for (const plot of plots) {
      const isData = plot !== plots.at(-1);
      drawMap(plot, map, isData ? this.dataImage : this.image);
      if (this.earlier) drawMap(plot, this.earlier, this.earlierImage);
      if (plots.length > 1) sheet.write(plain(isData ? "Data" : "Theory"), plot.left + plot.width / 2, em);
      this.drawMarks(plot, true);
      plot.drawAxes();
    }
    return plots;
  }

  /** Returns the plots from left to right. A number has none. */
  draw(sheet: Sheet): Plot[] {
    const { map, curve, number } = this.picture ?? {}, { em, width, height } = sheet;
    if (map) return this.drawMaps(sheet, map);
    if (number) {
      sheet.write(number.label, width / 2, height / 2 - 2 * em, { colour: sheet.look.muted, room: width });
      sheet.write([{ ...plain(number.text)[0], scale: 2 }], width / 2, height / 2 + em, { room: width });
    }
    if (!curve) return [];
    const plot = drawChart(sheet, { ...curve, x: this.axis("x", curve.x) });
    this.drawMarks(plot, false);
    return [plot];
  }
}
