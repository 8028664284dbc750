// The state after the # of the address, such as #show-scene=2&delta=0.3. No path of a scene has a hyphen.

export interface State {
  /** From 0, though the address counts from 1. */
  scene: number;
  edits: string[];
  frame?: number;
  layer?: string;
}

const PAUSE_MS = 300; // browsers refuse to change the address as often as a slider moves

let timer: ReturnType<typeof setTimeout> | undefined;

export function readAddress(): State {
  const members = new URLSearchParams(location.hash.slice(1));
  const counted = (name: string) =>
    Number(members.get(name)) >= 1 ? Math.floor(Number(members.get(name))) - 1 : undefined;
  return {
    scene: counted("show-scene") ?? 0,
    edits: [...members].filter(([path, value]) => value && !path.startsWith("show-")).map((member) =>
      member.join("=")
    ),
    frame: counted("show-frame"),
    layer: members.get("show-layer") ?? undefined,
  };
}

export function writeAddress({ scene, edits, frame, layer }: State): void {
  const members = new URLSearchParams();
  if (scene) members.append("show-scene", String(scene + 1));
  if (frame !== undefined) members.append("show-frame", String(frame + 1));
  if (layer) members.append("show-layer", layer);
  for (const edit of edits) {
    members.append(edit.slice(0, edit.indexOf("=")), edit.slice(edit.indexOf("=") + 1));
  }
  clearTimeout(timer);
  // A frame that was given its document as text, as in a notebook, has no address of its own.
  if (location.protocol === "about:") return;
  const address = location.href.split("#")[0] + (String(members) && `#${members}`);
  timer = setTimeout(() => history.replaceState(null, "", address), PAUSE_MS);
}

export function watchAddress(changed: (state: State) => void): void {
  addEventListener("hashchange", () => (clearTimeout(timer), changed(readAddress())));
}
