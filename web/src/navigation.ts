// What the mouse, fingers and keys do on the map.
import type { Ranges } from "./calls.ts";
import { clamp } from "./dom.ts";
import type { Plot } from "./plot.ts";
import { partOf } from "./range.ts";

const CLICK_PIXELS = 5, GRIP_PIXELS = 16;
const ZOOM_A_STEP = 1.25, WHEEL_PIXELS_A_STEP = 100;
const PAN_A_KEY = 0.1; // of the plot's sides

export type Pair = [number, number];

export interface Navigated {
  /** The one that a position belongs to, with its axes. */
  plot(at: Pair): Plot | undefined;
  /** With the ranges of any gesture that has not been drawn yet. A curve has no `y`. */
  ranges(): Ranges;
  probe(): number[] | undefined;
  bringIntoView(ranges: Ranges): void;
  pin(at: { x: number; y: number }): void;
  /** To the right and up. With no probe, it pins one in the middle. */
  stepProbe(steps: Pair): void;
  unpin(): void;
  home(): void;
  /** In the canvas's pixels, or nowhere. */
  point(at?: Pair): void;
}

export const ARROWS: Record<string, Pair | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** The values at the fractions `held` come to lie at the fractions `now`, and the ranges grow by `growth`. */
function moved({ x, y }: Ranges, held: Pair, now: Pair, growth: number): Ranges {
  const part = (
    axis: number,
  ): Pair => [held[axis] - now[axis] * growth, held[axis] + (1 - now[axis]) * growth];
  return { x: x && partOf(x, ...part(0)), y: y && partOf(y, ...part(1)) };
}

export class Navigation {
  private pointers = new Map<number, Pair>();
  private start?: { plot?: Plot; middle: Pair; spread: number; ranges: Ranges };
  private gesture: "click" | "pan" | "probe" = "click";

  constructor(private canvas: HTMLCanvasElement, private map: Navigated) {
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.release(event);
    canvas.onpointerleave = () => map.point();
    canvas.onkeydown = (event) => this.key(event);
    canvas.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  zoom(steps: number, about: Pair = [0.5, 0.5]): void {
    this.map.bringIntoView(moved(this.map.ranges(), about, about, ZOOM_A_STEP ** -steps));
  }

  private position(event: MouseEvent): Pair {
    const box = this.canvas.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  /** Of one pointer or two. */
  private grip(): { middle: Pair; spread: number } {
    const [first, second = first] = this.pointers.values();
    return {
      middle: [(first[0] + second[0]) / 2, (first[1] + second[1]) / 2],
      spread: Math.hypot(first[0] - second[0], first[1] - second[1]) || 1,
    };
  }

  private startAfresh(): void {
    const grip = this.pointers.size ? this.grip() : undefined;
    this.start = grip && { ...grip, plot: this.map.plot(grip.middle), ranges: this.map.ranges() };
  }

  private press(event: PointerEvent): void {
    const at = this.position(event), plot = this.map.plot(at), probe = this.map.probe();
    if (!plot || event.button !== 0) return;
    this.canvas.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, at);
    const [x, y] = probe ? plot.place(probe[0], probe[1] ?? plot.values(...at).y) : [NaN, NaN];
    this.gesture = this.pointers.size > 1
      ? "pan"
      : Math.hypot(x - at[0], y - at[1]) < GRIP_PIXELS
      ? "probe"
      : "click";
    this.startAfresh();
  }

  private move(event: PointerEvent): void {
    const { start } = this, plot = start?.plot;
    if (!plot || !start || !this.pointers.has(event.pointerId)) return this.map.point(this.position(event));
    this.pointers.set(event.pointerId, this.position(event));
    const { middle, spread } = this.grip();
    if (
      Math.hypot(middle[0] - start.middle[0], middle[1] - start.middle[1]) > CLICK_PIXELS &&
      this.gesture === "click"
    ) this.gesture = "pan";
    if (this.gesture !== "click") this.map.point();
    if (this.gesture === "probe") this.map.pin(plot.values(...middle));
    if (this.gesture === "pan") {
      this.map.bringIntoView(
        moved(
          start.ranges,
          plot.fractions(...start.middle),
          plot.fractions(...middle),
          start.spread / spread,
        ),
      );
    }
  }

  private release(event: PointerEvent): void {
    const plot = this.start?.plot, at = this.position(event);
    if (!this.pointers.delete(event.pointerId)) return;
    const clicked = this.gesture === "click" && event.type === "pointerup";
    if (clicked && plot?.contains(...at)) this.map.pin(plot.values(...at));
    this.startAfresh();
  }

  /** Over an axis's ticks, the wheel zooms that axis alone. */
  private wheel(event: WheelEvent): void {
    const at = this.position(event), about = this.map.plot(at)?.fractions(...at);
    if (!about || about.some((fraction) => fraction > 1)) return;
    event.preventDefault();
    const steps = clamp(
      event.deltaY / (event.deltaMode === event.DOM_DELTA_PIXEL ? WHEEL_PIXELS_A_STEP : 3),
      -4,
      4,
    );
    const { x, y } = this.map.ranges();
    this.map.bringIntoView(
      moved(
        { x: about[0] >= 0 ? x : undefined, y: about[1] >= 0 ? y : undefined },
        about,
        about,
        ZOOM_A_STEP ** steps,
      ),
    );
  }

  private key(event: KeyboardEvent): void {
    const arrow = ARROWS[event.key];
    if (!this.map.ranges().x || event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow && event.shiftKey) {
      this.map.bringIntoView(
        moved(this.map.ranges(), [arrow[0] * PAN_A_KEY, arrow[1] * PAN_A_KEY], [0, 0], 1),
      );
    } else if (arrow || event.key === "Enter") this.map.stepProbe(arrow ?? [0, 0]);
    else if (["+", "=", "-"].includes(event.key)) this.zoom(event.key === "-" ? -1 : 1);
    else if (event.key === "Home") this.map.home();
    else if (event.key === "Escape") this.map.unpin();
    else return;
    event.preventDefault();
  }
}
