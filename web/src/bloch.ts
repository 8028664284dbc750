// The Bloch sphere, with states that move on it.
import type { BlochPath } from "./calls.ts";
import { TITLE_HEIGHT } from "./chart.ts";
import { clamp } from "./dom.ts";
import { plain, type Sheet } from "./sheet.ts";

const CIRCLE_STEPS = 48;

type Vector = [number, number, number];
const POLES: Record<string, Vector> = { "|0⟩": [0, 0, 1], "|1⟩": [0, 0, -1], x: [1, 0, 0], y: [0, 1, 0] };

/** Between evenly spaced samples. `moment` runs from 0 to 1. */
export function sample(values: Float64Array, moment: number): number {
  const position = clamp(moment, 0, 1) * (values.length - 1),
    before = Math.min(Math.floor(position), values.length - 2);
  return values[before] + (position - before) * (values[before + 1] - values[before]);
}

/** Between samples the state keeps its length. `angles` turn it about z. */
function stateAt({ x, y, z }: BlochPath, moment: number, angles?: Float64Array): Vector {
  const position = clamp(moment, 0, 1) * (x.length - 1),
    before = Math.min(Math.floor(position), x.length - 2);
  const state: Vector = [0, 0, 0];
  let length = 0;
  for (const i of [before, before + 1]) {
    const weight = 1 - Math.abs(position - i), angle = angles?.[i] ?? 0;
    state[0] += weight * (x[i] * Math.cos(angle) - y[i] * Math.sin(angle));
    state[1] += weight * (x[i] * Math.sin(angle) + y[i] * Math.cos(angle));
    state[2] += weight * z[i];
    length += weight * Math.hypot(x[i], y[i], z[i]);
  }
  const stretch = length / Math.hypot(...state) || 0;
  return state.map((part) => stretch * part) as Vector;
}

export class Sphere {
  private turn = -0.5;
  private tilt = 0.3;

  /** In radians. */
  rotate(right: number, down: number): void {
    this.turn += right;
    this.tilt = clamp(this.tilt + down, -Math.PI / 2, Math.PI / 2);
  }

  /** The last path leaves a trail, of this many samples. With `angles`, the frame turns with the drive. */
  draw(sheet: Sheet, paths: BlochPath[], moment: number, trail: number, angles?: Float64Array): void {
    const { em, look } = sheet, { cos, sin } = Math, height = sheet.height - TITLE_HEIGHT * em;
    const radius = Math.max(Math.min(sheet.width, height) / 2 - 1.3 * em, 1),
      middle = [sheet.width / 2, sheet.height - height / 2];
    const near = ([x, y]: Vector) => x * cos(this.turn) - y * sin(this.turn);
    const place = (v: Vector, reach = radius): [number, number] => [
      middle[0] + reach * (v[0] * sin(this.turn) + v[1] * cos(this.turn)),
      middle[1] - reach * (v[2] * cos(this.tilt) - near(v) * sin(this.tilt)),
    ];
    const piece = (from: Vector, to: Vector, colour: string, width: number, opacity: number) => {
      const behind = near(from) * cos(this.tilt) + from[2] * sin(this.tilt) < 0;
      sheet.line([place(from), place(to)], colour, width, behind ? 0.4 * opacity : opacity);
    };

    sheet.write(plain("Bloch sphere"), 0, 0.7 * em, { along: 0 });
    sheet.disc(middle[0], middle[1], radius, look.accent, 0.08);
    Object.assign(sheet.pen, { strokeStyle: look.faint, lineWidth: 1 });
    sheet.pen.stroke();
    for (const normal of [0, 1, 2]) {
      const onCircle = (step: number) => {
        const angle = 2 * Math.PI * step / CIRCLE_STEPS, v = [cos(angle), sin(angle)];
        v.splice(normal, 0, 0);
        return v as Vector;
      };
      for (let step = 0; step < CIRCLE_STEPS; step++) {
        piece(onCircle(step), onCircle(step + 1), look.faint, 1, normal === 2 ? 1 : 0.6);
      }
    }
    for (const [name, pole] of Object.entries(POLES)) {
      piece(pole, [0, 0, 0], look.faint, 1, 1);
      sheet.write(plain(name), ...place(pole, radius + 0.85 * em), { colour: look.muted });
    }
    for (const path of paths) {
      const colour = sheet.colour(path.colour),
        steps = path.x.length - 1,
        now = stateAt(path, moment, angles);
      let later = now;
      for (let ago = 0; path === paths.at(-1) && ago < trail && ago <= moment * steps; ago++) {
        const earlier = stateAt(path, (Math.floor(moment * steps) - ago) / steps, angles);
        piece(earlier, later, colour, 1.1, 0.7 * (1 - ago / trail));
        later = earlier;
      }
      sheet.line([place([0, 0, 0]), place(now)], colour, 2);
      sheet.disc(...place(now), 0.3 * em, colour);
    }
  }
}
