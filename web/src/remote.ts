// An engine in a worker of its own.
import type { Calls } from "./calls.ts";

/** What a worker is made from. */
export interface Kit {
  module: WebAssembly.Module;
  scriptUrl: string;
}

/** A call ends with this when its worker is restarted. */
export class Abandoned extends Error {}

export class Remote {
  private worker?: Worker;
  private waiting: { resolve(reply: never): void; reject(error: Error): void }[] = [];
  memoryBytes = 0;

  constructor(private kit: Kit) {
    this.restart();
  }

  /** Workers share no memory, so this is the only way to interrupt one. */
  restart(): void {
    this.worker?.terminate();
    this.failAll(new Abandoned());
    const worker = this.worker = new Worker(this.kit.scriptUrl);
    worker.onerror = () => this.failAll(new Error("this browser has not let the solver start"));
    worker.onmessage = ({ data }) => {
      if (worker !== this.worker) return;
      const caller = this.waiting.shift();
      this.memoryBytes = data.memoryBytes ?? this.memoryBytes;
      if (data.failure) caller?.reject(new Error(data.failure));
      else caller?.resolve(data.reply as never);
    };
    worker.postMessage(this.kit.module);
  }

  private failAll(error: Error): void {
    this.waiting.splice(0).forEach((caller) => caller.reject(error));
  }

  call<Name extends keyof Calls>(
    name: Name,
    request: Calls[Name][0],
    transfer: ArrayBuffer[] = [],
  ): Promise<Calls[Name][1]> {
    this.worker?.postMessage({ name, request }, transfer);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }
}
