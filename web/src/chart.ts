// Curves over two axes, with a title and a legend.
import type { Chart, Curve } from "./calls.ts";
import { Plot } from "./plot.ts";
import type { Sheet } from "./sheet.ts";

export const TITLE_HEIGHT = 1.3; // in units of the font's size

/** The names that do not fit are left out. */
function drawHeading(sheet: Sheet, chart: Chart): void {
  const { em } = sheet, y = 0.7 * em;
  let x = sheet.write(chart.title, 0, y, { along: 0, room: sheet.width });
  for (const { name, colour, dashed } of chart.curves.filter((curve) => curve.name.length).reverse()) {
    if (x + 1.7 * em + sheet.widthOf(name) > sheet.width) return;
    for (const [from, to] of dashed ? [[0.7, 0.9], [1.2, 1.4]] : [[0.7, 1.4]]) {
      sheet.line([[x + from * em, y], [x + to * em, y]], sheet.colour(colour), 3);
    }
    x += 1.7 * em + sheet.write(name, x + 1.7 * em, y, { along: 0, colour: sheet.look.muted });
  }
}

function drawCurve(plot: Plot, curve: Curve): void {
  const { sheet } = plot, { pen, em } = sheet, colour = sheet.colour(curve.colour);
  const shifted = (errors: number) =>
    Array.from(curve.x, (x, i) => plot.place(x, curve.y[i] + errors * (curve.errors?.[i] ?? 0)));
  if (curve.errors) {
    pen.beginPath();
    [...shifted(1), ...shifted(-1).reverse()].forEach(([x, y]) => pen.lineTo(x, y));
    Object.assign(pen, { fillStyle: colour, globalAlpha: 0.25 });
    pen.fill();
  }
  pen.setLineDash(curve.dashed ? [0.35 * em, 0.25 * em] : []);
  if (curve.dots) shifted(0).forEach(([x, y]) => sheet.disc(x, y, 0.12 * em, colour));
  else sheet.line(shifted(0), colour, 1.4);
  pen.setLineDash([]);
  if (curve.x.length === 1) sheet.disc(...shifted(0)[0], 0.25 * em, colour);
  curve.jumps?.forEach((time) => {
    const [x] = plot.place(time, plot.y.from);
    sheet.line([[x, plot.top], [x, plot.top + 0.7 * em]], colour);
  });
}

export function drawChart(sheet: Sheet, chart: Chart): Plot {
  const hasHeading = chart.title.length > 0 || chart.curves.some((curve) => curve.name.length);
  const plot = new Plot(sheet, chart.x, chart.y, { headroom: hasHeading ? TITLE_HEIGHT * sheet.em : 0 });
  drawHeading(sheet, chart);
  plot.clipped(() => {
    if (chart.shaded) {
      const [from, to] = chart.shaded.map((x) => plot.place(x, plot.y.from)[0]);
      Object.assign(sheet.pen, { fillStyle: sheet.look.ink, globalAlpha: 0.08 });
      sheet.pen.fillRect(from, plot.top, to - from, plot.height);
    }
    chart.curves.forEach((curve) => drawCurve(plot, curve));
  });
  plot.drawAxes();
  return plot;
}
