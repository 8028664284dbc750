// Small helpers for the document. A scene's text enters it only as text nodes.
import type { Label } from "./calls.ts";

export function byId<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

export function create<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

export function labelNodes(label: Label): Node[] {
  return label.map((run) => {
    const span = create("span", run.text === "/" ? "/\u2060" : run.text); // no break in a fraction
    if (run.italic) span.style.fontStyle = "italic";
    if (run.bold) span.style.fontWeight = "bold";
    if (run.overline) span.style.textDecoration = "overline";
    span.style.fontSize = `${run.scale}em`;
    span.style.verticalAlign = `${run.rise / run.scale}em`;
    return span;
  });
}

/** Also fills the track up to the thumb. */
export function placeThumb(track: HTMLInputElement, fraction: number): void {
  track.valueAsNumber = Math.round(fraction * Number(track.max));
  track.style.setProperty("--filled", `${100 * thumbFraction(track)}%`);
}

export function thumbFraction(track: HTMLInputElement): number {
  return track.valueAsNumber / Number(track.max) || 0;
}

/** Makes the group a row of radio buttons, one for each value with its name. */
export function offerChoices(
  group: HTMLElement,
  names: [string, string][],
  chosen: string,
  choose: (value: string) => void,
): void {
  if (group.dataset.names !== String(names)) {
    group.dataset.names = String(names);
    group.replaceChildren(...names.map(([value, name]) => {
      const radio = Object.assign(create("input"), {
        type: "radio",
        name: group.id,
        value,
        onchange: () => choose(value),
      });
      return create("label", radio, create("span", name));
    }));
  }
  group.querySelectorAll("input").forEach((radio) => radio.checked = radio.value === chosen);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}
