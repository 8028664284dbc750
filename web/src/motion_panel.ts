// The motion at the probe: the energy levels, the trajectories and the Bloch sphere, at one moment or playing.
import { sample, Sphere } from "./bloch.ts";
import type { Chart, Description, Motion } from "./calls.ts";
import { drawChart } from "./chart.ts";
import { byId, clamp, create, placeThumb, thumbFraction } from "./dom.ts";
import { ARROWS } from "./navigation.ts";
import type { Plot } from "./plot.ts";
import { Abandoned, type Kit, Remote } from "./remote.ts";
import { type Look, Sheet } from "./sheet.ts";

const PATIENCE_MS = 300; // for a motion that is no longer wanted
const SECONDS_A_PERIOD = 1.5, SHORTEST_PLAY = 4, LONGEST_PLAY = 40;

/** A chart that is drawn once, and then only copied under whatever moves. */
class Backdrop {
  private copy = create("canvas");
  private kept?: { chart: Chart; look: Look; plot: Plot; size: string };

  constructor(private canvas: HTMLCanvasElement) {}

  draw(chart: Chart, look: Look): Plot {
    const sheet = new Sheet(this.canvas, look), { width, height } = this.canvas, size = `${width} ${height}`;
    if (this.kept?.chart === chart && this.kept.look === look && this.kept.size === size) {
      sheet.pen.drawImage(this.copy, 0, 0, width / devicePixelRatio, height / devicePixelRatio);
    } else {
      this.kept = { chart, look, size, plot: drawChart(sheet, chart) };
      Object.assign(this.copy, { width, height }).getContext("2d")!.drawImage(this.canvas, 0, 0);
    }
    return this.kept.plot;
  }
}

export class MotionPanel {
  private remote: Remote;
  /** The scenes at the probe, as JSON. */
  private wanted = "";
  private computing = "";
  private motion?: Motion;
  private problem = "";
  private moment = 1;
  private playedAt?: number;
  private sphere = new Sphere();
  private track = byId<HTMLInputElement>("moment");
  private backdrops = ["levels", "history", "state"].map((id) => new Backdrop(byId(id)));

  constructor(kit: Kit, private redraw: () => void) {
    this.remote = new Remote(kit);
    byId("play").onclick = () => this.play(this.playedAt === undefined);
    byId("rotating").onchange = redraw;
    this.track.oninput = () => {
      this.play(false);
      this.moment = thumbFraction(this.track);
    };
    const state = byId("state"),
      rotate = (right: number, down: number) => (this.sphere.rotate(right, down), redraw());
    state.onpointermove = (event) => event.buttons && rotate(event.movementX / 60, event.movementY / 60);
    state.onkeydown = (event) => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      rotate(0.2 * arrow[0], -0.2 * arrow[1]);
    };
  }

  describe({ probe }: Description): void {
    byId("probe").hidden = !probe;
    if (probe?.scene && probe.scene === this.wanted) return;
    this.wanted = probe?.scene ?? "";
    if (!this.wanted) {
      this.take(undefined, probe?.problem ?? "");
      this.play(false);
    }
    const stale = this.computing;
    if (stale) {
      setTimeout(
        () => this.computing === stale && stale !== this.wanted && this.remote.restart(),
        PATIENCE_MS,
      );
    } else this.compute();
  }

  private async compute(): Promise<void> {
    while (this.wanted && this.computing !== this.wanted) {
      this.computing = this.wanted;
      byId("probe").ariaBusy = "true";
      try {
        const motion = await this.remote.call("motion", { bytes: new TextEncoder().encode(this.computing) });
        if (this.wanted) this.take(motion, "");
      } catch (error) {
        if (error instanceof Abandoned) this.computing = "";
        else this.take(undefined, (error as Error).message);
      }
    }
    this.computing = "";
    byId("probe").ariaBusy = "false";
  }

  private take(motion: Motion | undefined, problem: string): void {
    [this.motion, this.problem] = [motion, problem];
    this.redraw();
  }

  private play(on: boolean): void {
    this.playedAt = on ? performance.now() : undefined;
    byId("play").ariaPressed = String(on);
    this.redraw();
  }

  private advance(motion: Motion): void {
    if (this.playedAt === undefined) return;
    const now = performance.now(),
      seconds = clamp(SECONDS_A_PERIOD * motion.duration / motion.period, SHORTEST_PLAY, LONGEST_PLAY);
    this.moment = (this.moment + (now - this.playedAt) / 1000 / seconds) % 1;
    this.playedAt = now;
    this.redraw();
  }

  private drawLevels(motion: Motion, look: Look): void {
    const plot = this.backdrops[0].draw(motion.levels, look), { sheet } = plot;
    const cycles = this.moment * motion.duration / motion.cycle || 0,
      phase = cycles > 1 ? cycles % 1 : cycles;
    plot.markX(sample(motion.discs[0].x, phase));
    for (const { x, y, areas, colour } of motion.discs) {
      const radius = areas ? 0.7 * Math.sqrt(Math.max(sample(areas, phase), 0)) : 0.25;
      sheet.disc(...plot.place(sample(x, phase), sample(y, phase)), radius * sheet.em, sheet.colour(colour));
    }
  }

  draw(look: Look): void {
    const { motion } = this;
    if (byId("probe").hidden) return;
    byId("frame-choice").hidden = !motion?.states;
    if (motion) this.advance(motion);
    placeThumb(this.track, this.moment);
    if (!motion) {
      ["levels", "history", "state"].forEach((id) => new Sheet(byId(id), look));
      byId("time").textContent = "";
      byId("no-motion").textContent = this.problem || "Following the probe…";
      return;
    }
    const time = this.moment * motion.duration;
    byId("no-motion").textContent = "";
    this.track.ariaValueText = byId("time").textContent = `t = ${Number(time.toPrecision(3))} ${motion.unit}`;
    this.drawLevels(motion, look);
    this.backdrops[1].draw(motion.history, look).markX(time);
    if (motion.populations) this.backdrops[2].draw(motion.populations, look).markX(time);
    if (motion.states) {
      this.sphere.draw(
        new Sheet(byId("state"), look),
        motion.states,
        this.moment,
        motion.trail ?? 0,
        byId<HTMLInputElement>("rotating").checked ? motion.frameAngles : undefined,
      );
    }
  }
}
