// The picture, the values and the scene, as files. The first two wait for the finished map.
import type { Bytes } from "./calls.ts";
import type { Computation } from "./computation.ts";
import { create } from "./dom.ts";
import { lookOfPage, Sheet } from "./sheet.ts";
import type { Stage } from "./stage.ts";
import { stampedPng, stampOfScene } from "./stamp.ts";

const PICTURE = { width: 720, height: 540, em: 16, density: 2 };

async function finish(computation: Computation): Promise<void> {
  if (!await computation.finished()) {
    throw new Error("nothing is saved, since this scene could not be computed");
  }
}

export async function sceneFile(computation: Computation): Promise<Blob> {
  return new Blob([(await computation.keeper.call("scene", {})).json], { type: "application/json" });
}

export async function pictureFile(computation: Computation, stage: Stage, likeStamp: string): Promise<Blob> {
  await finish(computation);
  const canvas = create("canvas"), { width, height, em, density } = PICTURE;
  stage.draw(new Sheet(canvas, { ...lookOfPage(), em }, width, height, density));
  const { json } = await computation.keeper.call("scene", {});
  const png = await new Promise<Blob | null>((resolve) => canvas.toBlob(resolve));
  if (!png) throw new Error("this browser has not made the picture");
  return stampedPng(png, stampOfScene(json, likeStamp));
}

/** A stack's frames are computed one after another, in view. */
export async function tableFile(computation: Computation, stage: Stage): Promise<Blob> {
  const { frames, frame: shown, edits, title } = stage.description!, parts: Bytes[] = [];
  const subject = JSON.stringify([edits, title]);
  for (let frame = 0; frame < frames; frame++) {
    await computation.change("show", { frame });
    await finish(computation);
    const now = stage.description!;
    if (frames > 1 && (now.frame !== frame || JSON.stringify([now.edits, now.title]) !== subject)) {
      throw new Error("nothing is saved, since the scene changed before all its frames were computed");
    }
    const { csv } = await computation.keeper.call("table", {});
    parts.push(frame ? csv.subarray(csv.indexOf("\n".charCodeAt(0)) + 1) : csv);
  }
  await computation.change("show", { frame: shown });
  return new Blob(parts, { type: "text/csv" });
}

export function download(file: Blob, title: string, ending: string): void {
  const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60) ?? "qfringe";
  const link = Object.assign(create("a"), { href: URL.createObjectURL(file), download: `${name}.${ending}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
