// Brings the still figures to life. Where the browser cannot, they stay.
import { byId } from "./dom.ts";
import { Engine } from "./engine.ts";
import { Page } from "./page.ts";
import { takeTicksFrom } from "./plot.ts";
import { fromBase64 } from "./stamp.ts";

async function start(): Promise<void> {
  const packed = new Blob([fromBase64(byId("engine").textContent!)]).stream();
  const code = await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  const module = await WebAssembly.compile(code);
  const scriptUrl = URL.createObjectURL(new Blob([byId("worker").textContent!], { type: "text/javascript" }));
  takeTicksFrom(await Engine.start(module));
  await new Page({ module, scriptUrl }).lesson.start();
}

start().catch((error) => {
  byId("why-still").textContent =
    `This is a still picture. Its sliders need a browser from 2023 or later, with WebAssembly allowed (${error}).`;
});
