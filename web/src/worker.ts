// A worker's whole script. Its first message is the engine's module, and it answers each later one in turn.
import { Engine } from "./engine.ts";

let starting: Promise<Engine> | undefined;

onmessage = async ({ data }) => {
  if (!starting) {
    starting = Engine.start(data);
    return;
  }
  try {
    const engine = await starting;
    const reply = engine.call(data.name, data.request);
    postMessage({ reply, memoryBytes: engine.memoryBytes }, { transfer: engine.handed });
  } catch (error) {
    const trapped = error instanceof WebAssembly.RuntimeError || error instanceof RangeError;
    postMessage({
      failure: trapped
        ? `the solver has stopped (${error.message}); reload the page`
        : (error as Error).message,
    });
  }
};
