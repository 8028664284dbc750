// An instance of the WebAssembly engine, on the calling thread.
import type { Bytes, Calls } from "./calls.ts";

interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): number;
  free(address: number): void;
  engine_call(name: number, request: number, bytes: number, size: number): number;
}

const BAD_FILE = 8; // WASI's EBADF

export class Engine {
  private exports!: Exports;
  /** The buffers of the last reply's arrays, which a worker can pass on without a copy. */
  handed: ArrayBuffer[] = [];

  static async start(module: WebAssembly.Module): Promise<Engine> {
    const engine = new Engine();
    engine.exports = (await WebAssembly.instantiate(module, engine.imports())).exports as unknown as Exports;
    engine.exports._initialize();
    return engine;
  }

  /** The C library gets a clock, an empty environment and no files. */
  private imports(): WebAssembly.Imports {
    const memory = () => new DataView(this.exports.memory.buffer);
    const system: WebAssembly.ModuleImports = {
      clock_time_get(_clock: number, _precision: bigint, time: number) {
        memory().setBigUint64(time >>> 0, BigInt(Math.round(performance.now() * 1e6)), true);
        return 0;
      },
      environ_sizes_get(count: number, size: number) {
        [count, size].forEach((address) => memory().setUint32(address >>> 0, 0, true));
        return 0;
      },
    };
    const hand_over = (address: number, size: number) =>
      this.handed.push(this.exports.memory.buffer.slice(address >>> 0, (address >>> 0) + size)) - 1;
    return {
      page: { hand_over },
      wasi_snapshot_preview1: new Proxy(system, {
        get: (_, name: string) => system[name] ?? (() => BAD_FILE),
      }),
    };
  }

  private copyIn(bytes: Uint8Array): number {
    const address = this.exports.malloc(bytes.length + 1) >>> 0;
    if (!address) throw new Error("out of memory");
    const room = new Uint8Array(this.exports.memory.buffer, address, bytes.length + 1);
    room.set(bytes);
    room[bytes.length] = 0;
    return address;
  }

  /** Throws an error with the engine's own message. */
  call<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Calls[Name][1] {
    const { bytes = new Uint8Array(), ...members } = request as { bytes?: Bytes };
    const encoder = new TextEncoder();
    const inputs = [encoder.encode(name), encoder.encode(JSON.stringify(members)), bytes].map((each) =>
      this.copyIn(each)
    );
    this.handed = [];
    const text = this.exports.engine_call(inputs[0], inputs[1], inputs[2], bytes.length);
    inputs.forEach((address) => this.exports.free(address));
    const reply = JSON.parse(new TextDecoder().decode(this.handed[text]), (_, value) => {
      if (value?.$doubles !== undefined) return new Float64Array(this.handed[value.$doubles]);
      return value?.$bytes === undefined ? value : new Uint8Array(this.handed[value.$bytes]);
    });
    if (reply.failure) throw new Error(reply.failure);
    return reply;
  }

  get memoryBytes(): number {
    return this.exports.memory.buffer.byteLength;
  }
}
