// Between values and fractions of an axis, as in render/figure/range.h.
import type { Range } from "./calls.ts";

export function fractionOf({ from, to, logarithmic }: Range, value: number): number {
  return logarithmic
    ? Math.log(Math.max(value, Number.MIN_VALUE) / from) / Math.log(to / from)
    : (value - from) / (to - from);
}

export function valueAt({ from, to, logarithmic }: Range, fraction: number): number {
  return logarithmic ? from * (to / from) ** fraction : from + fraction * (to - from);
}

export function partOf(range: Range, from: number, to: number): Range {
  return { from: valueAt(range, from), to: valueAt(range, to), logarithmic: range.logarithmic };
}
