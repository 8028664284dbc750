// The text by which a figure carries its scene, as in sim/result/carried_scene.c.
import type { Bytes } from "./calls.ts";

export function fromBase64(text: string): Bytes {
  const binary = atob(text), bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

export function sceneOfStamp(stamp: string): string {
  return new TextDecoder().decode(fromBase64(stamp.slice(stamp.indexOf(":") + 1)));
}

/** In the form of another stamp. */
export function stampOfScene(json: Bytes, like: string): string {
  return `${like.slice(0, like.indexOf(":"))}:${
    btoa(Array.from(json, (byte) => String.fromCharCode(byte)).join(""))
  }\n`;
}

function crc32(bytes: Bytes): number {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = sum >>> 1 ^ (sum & 1) * 0xEDB88320;
  }
  return ~sum;
}

/** A canvas cannot add a text chunk, so one is put in after the PNG's header. */
export function stampedPng(png: Blob, stamp: string): Blob {
  const HEADER_BYTES = 33, chunk = new TextEncoder().encode(`tEXtComment\0${stamp}`);
  const word = (value: number) => Uint8Array.of(value >>> 24, value >>> 16, value >>> 8, value);
  return new Blob([
    png.slice(0, HEADER_BYTES),
    word(chunk.length - "tEXt".length),
    chunk,
    word(crc32(chunk)),
    png.slice(HEADER_BYTES),
  ], { type: png.type });
}
