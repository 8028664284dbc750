// What the engine may be asked, and what it replies. web/engine/calls.h has the other side.

export type Bytes = Uint8Array<ArrayBuffer>;

/** A piece of a label. `scale` and `rise` are in units of the font's size. */
export interface Run {
  text: string;
  italic: boolean;
  bold: boolean;
  overline: boolean;
  scale: number;
  rise: number;
}
export type Label = Run[];

export interface Range {
  from: number;
  to: number;
  logarithmic: boolean;
}
export interface Axis extends Range {
  label: Label;
}
export interface Ranges {
  x?: Range;
  y?: Range;
}

export interface Knob {
  path: string;
  group: "first" | "other" | "frames";
  label: string;
  help: string;
  shown: string;
  precise: string;
  /** Along its travel; null for a swept parameter with no probe. */
  fraction: number | null;
  /** Where it moves from frame to frame. */
  steps?: number;
}

/** NaN lifts the pen. Over a curve, `y` is a share of the height. Dashes are in units of the font's size. */
export interface Guide {
  x: Float64Array;
  y: Float64Array;
  dashes: Float64Array;
}

export interface Description {
  title: Label;
  equations: Label[];
  questions: { question: Label; answer: Label }[];
  warnings: string[];
  /** As after --set: they turn the page's scene into the one on show. */
  edits: string[];
  methods: string[];
  method: string;
  /** The name on each one's button. */
  layers: Record<string, string>;
  layer: string;
  knobs: Knob[];
  probe?: { at: number[]; scene: string; problem: string };
  /** Changes whenever the values have to be computed again. */
  job: number;
  frame: number;
  frames: number;
  x?: Axis;
  y?: Axis;
  guides: Guide[];
  /** Whether the axes are the sweep's, and whether a zoom may change the sweep. */
  probes: boolean;
  recomputes: boolean;
}

/** `colour` counts through the palette, and is −1 for ink. */
export interface Curve {
  name: Label;
  x: Float64Array;
  y: Float64Array;
  colour: number;
  dashed?: boolean;
  dots?: boolean;
  errors?: Float64Array;
  jumps?: Float64Array;
}
export interface Chart {
  title: Label;
  x: Axis;
  y: Axis;
  curves: Curve[];
  shaded?: [number, number];
}

/** The first row of its pixels is the one at `y.from`. */
export interface HeatMap {
  x: Axis;
  y: Axis;
  scale: Axis;
  colours: Bytes;
  /** Whether values lie past the scale's start, and past its end. */
  under: boolean;
  over: boolean;
  pixels: Bytes;
  /** The measured map on the same scale, where this is the theory for one. */
  data?: Bytes;
  width: number;
}

export interface Picture {
  job: number;
  /** From 0 to 1, or −1 while there is nothing to show. */
  done: number;
  size: string;
  warnings: string[];
  inaccuracy?: string;
  map?: HeatMap;
  curve?: Chart;
  number?: { label: Label; text: string };
}

export interface BlochPath {
  x: Float64Array;
  y: Float64Array;
  z: Float64Array;
  colour: number;
}

/** All its arrays are evenly spaced in time: the discs' over `cycle`, and the others' over `duration`. */
export interface Motion {
  levels: Chart;
  discs: (Curve & { areas?: Float64Array })[];
  history: Chart;
  populations?: Chart;
  states?: BlochPath[];
  /** How far the drive's frame has turned at each of their samples, and how many of those a trail spans. */
  frameAngles?: Float64Array;
  trail?: number;
  cycle: number;
  duration: number;
  period: number;
  unit: string;
}

/** Distances from the range's start. */
export interface Ticks {
  major: Float64Array;
  minor: Float64Array;
  labels: Label[];
}

interface Point {
  x: number;
  y: number;
}
type Nothing = Record<string, never>;

/** The requests that change what is on show. */
export interface Changes {
  /** The bytes are any measured data. */
  open: { scene: string; bytes: Bytes; edits: string[]; layer?: string; frame?: number };
  /** The earlier edits that start with `without` are taken back. */
  set: { edits: string[]; without?: string };
  turn: { path: string; fraction: number };
  type: { path: string; text: string };
  navigate: Ranges;
  pin: Point;
  step: Point;
  show: { layer?: string; frame?: number };
}

/** A request and its reply, for each call. */
export type Calls = { [Name in keyof Changes]: [Changes[Name], Description] } & {
  scene: [Nothing, { json: Bytes }];
  lend: [Nothing, { parcel?: Bytes; job: number }];
  solve: [{ bytes: Bytes }, { parcel: Bytes }];
  merge: [{ bytes: Bytes }, { done?: number }];
  paint: [Nothing, Picture];
  read: [Point, { text: string }];
  cuts: [Point, { cuts: Chart[] }];
  table: [Nothing, { csv: Bytes }];
  motion: [{ bytes: Bytes }, Motion];
  ticks: [{ range: Range; length: number; em: number; horizontal: boolean }, Ticks];
};
