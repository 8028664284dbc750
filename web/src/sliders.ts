// A slider for each of the scene's knobs, with its value to type over and a button that plays it.
import type { Knob } from "./calls.ts";
import type { Change, Computation } from "./computation.ts";
import { byId, placeThumb, thumbFraction } from "./dom.ts";

const STEPS = 200;
const PLAY_STEP_MS = 40, PLAY_FRAME_MS = 300;

let made = 0;
let playing: Slider | undefined;

export function stopPlaying(): void {
  if (playing) playing.button.ariaPressed = "false";
  playing = undefined;
}

class Slider {
  readonly element = byId<HTMLTemplateElement>("knob").content.firstElementChild!.cloneNode(
    true,
  ) as HTMLElement;
  readonly button = this.element.querySelector("button")!;
  private label = this.element.querySelector("label")!;
  private field = this.element.querySelector<HTMLInputElement>("[type=text]")!;
  private track = this.element.querySelector<HTMLInputElement>("[type=range]")!;
  private plays = 0;

  constructor(private knob: Knob, private computation: Computation) {
    const { field, track } = this;
    this.element.dataset.path = knob.path;
    this.label.htmlFor = track.id = `track-${made++}`;
    track.oninput = () => (stopPlaying(), this.turn(thumbFraction(track)));
    field.onfocus = () => (field.value = this.knob.precise, field.select());
    field.onblur = () => field.value = this.knob.shown;
    field.onchange = () => computation.change("type", { path: knob.path, text: field.value });
    this.button.onclick = () => playing === this ? stopPlaying() : this.play();
  }

  /** The thumb stays where the hand has put it, since the value there may have been rounded. */
  update(knob: Knob, cause?: Change): void {
    const { field, track } = this, own = cause && "path" in cause.request && cause.request.path === knob.path;
    this.knob = knob;
    this.label.textContent = knob.label;
    this.label.title = knob.help;
    field.ariaLabel = `${knob.label}, typed`;
    this.button.ariaLabel = `Play ${knob.label}`;
    track.max = String(knob.steps ?? STEPS);
    track.ariaValueText = knob.shown;
    if (document.activeElement !== field) field.value = knob.shown;
    else if (own) field.value = knob.precise;
    if (!(own && cause.name === "turn")) placeThumb(track, knob.fraction ?? 0);
  }

  private turn(fraction: number): Promise<boolean> {
    placeThumb(this.track, fraction);
    return this.computation.change("turn", { path: this.knob.path, fraction });
  }

  /** Frames go round, each once it is finished. Anything else goes to and fro. */
  private async play(): Promise<void> {
    stopPlaying();
    playing = this;
    this.button.ariaPressed = "true";
    const { steps } = this.knob, play = ++this.plays;
    for (let direction = 1; playing === this && play === this.plays;) {
      const pause = new Promise((resolve) => setTimeout(resolve, steps ? PLAY_FRAME_MS : PLAY_STEP_MS));
      const at = this.track.valueAsNumber;
      direction = at === 0 ? 1 : at === STEPS ? -1 : direction;
      if (!await this.turn(steps ? (at + 1) % (steps + 1) / steps : (at + direction) / STEPS)) stopPlaying();
      await Promise.all([pause, steps && this.computation.finished()]);
    }
  }
}

export class Sliders {
  private sliders = new Map<string, Slider>();

  constructor(private computation: Computation) {}

  /** Those that stay are not moved in the document, so they keep the focus and the pointer. */
  describe(knobs: Knob[], cause?: Change): void {
    const key = (knob: Knob) => `${knob.group} ${knob.path}`,
      keys = new Set(cause?.name === "open" ? [] : knobs.map(key));
    for (const [name, slider] of this.sliders) {
      if (keys.has(name)) continue;
      if (slider === playing) stopPlaying();
      slider.element.remove();
      this.sliders.delete(name);
    }
    const counts = { first: 0, other: 0, frames: 0 };
    for (const knob of knobs) {
      const group = byId(`knobs-${knob.group}`), place = counts[knob.group]++;
      const slider = this.sliders.get(key(knob)) ?? new Slider(knob, this.computation);
      if (!this.sliders.has(key(knob))) group.insertBefore(slider.element, group.children[place] ?? null);
      this.sliders.set(key(knob), slider);
      slider.update(knob, cause);
    }
    byId("more").hidden = counts.other === 0;
  }
}
