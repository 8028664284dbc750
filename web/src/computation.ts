// Passes changes to the keeper, its tiles to the solvers and back, and its pictures to the screen.
import type { Calls, Changes, Description, Picture } from "./calls.ts";
import { Abandoned, type Kit, Remote } from "./remote.ts";

const MOST_SOLVERS = 16;
// A change waits this long for the last one's first picture, and a solver gets it to end a tile of an old job.
const PATIENCE_MS = 120;
const PAINT_EVERY_MS = 80, PAINT_SHARE = 0.15;

export interface Change {
  name: keyof Changes;
  request: Changes[keyof Changes];
}

export interface Listener {
  /** `cause` is absent where a change was refused, and the last description holds again. */
  described(description: Description, cause?: Change): void;
  painted(picture: Picture): void;
  /** Whether changes are on their way. */
  changing(busy: boolean): void;
  /** Of a change, which is refused, and of a job, which ends. */
  failed(message: string): void;
  stopped(message: string): void;
}

interface Solver {
  remote: Remote;
  busy: boolean;
  job?: number;
}

export class Computation {
  readonly keeper: Remote;
  private solvers: Solver[];
  private description?: Description;
  private queue: (Change & { settle: ((accepted: boolean) => void)[] })[] = [];
  private changing = false;
  private failedJob?: number;
  /** The share of the present job that has been painted, or −1. */
  private painted = -1;
  private painting = false;
  private paintAfter = 0;
  private watchers: (() => void)[] = [];

  constructor(kit: Kit, private listener: Listener) {
    this.keeper = new Remote(kit);
    const length = Math.min(navigator.hardwareConcurrency || 2, MOST_SOLVERS);
    this.solvers = Array.from({ length }, () => ({ remote: new Remote(kit), busy: false }));
  }

  /** Tells whether it was accepted. Of the moves of one drag that are still waiting, only the last is made. */
  change<Name extends keyof Changes>(name: Name, request: Changes[Name]): Promise<boolean> {
    return new Promise((resolve) => {
      const last = this.queue.at(-1);
      const path = (of: object) => "path" in of ? of.path : Object.keys(of).join();
      const supersedes = ["turn", "navigate", "pin"].includes(name) && last?.name === name &&
        path(last.request) === path(request);
      this.queue.push({ name, request, settle: [...(supersedes ? this.queue.pop()!.settle : []), resolve] });
      if (!this.changing) this.makeChanges();
    });
  }

  /** Waits until all changes are computed and painted, and tells whether that has worked. */
  async finished(): Promise<boolean> {
    while (this.changing || !(this.painted === 1 || this.hasFailed)) await this.news();
    return !this.hasFailed;
  }

  /** Waits until no change is on its way. */
  async idle(): Promise<void> {
    while (this.changing) await this.news();
  }

  get hasWaitingChanges(): boolean {
    return this.queue.length > 0;
  }

  get memoryBytes(): number {
    return this.solvers.reduce((sum, solver) => sum + solver.remote.memoryBytes, this.keeper.memoryBytes);
  }

  private get hasFailed(): boolean {
    return this.failedJob === this.description?.job;
  }

  private news(): Promise<void> {
    return new Promise((resolve) => this.watchers.push(resolve));
  }

  private announce(): void {
    this.watchers.splice(0).forEach((watcher) => watcher());
  }

  private async makeChanges(): Promise<void> {
    this.listener.changing(this.changing = true);
    for (let change; (change = this.queue.shift());) {
      const accepted = await this.make(change);
      change.settle.forEach((settle) => settle(accepted));
      if (this.painted < 0 && !this.hasFailed) {
        await Promise.race([this.news(), new Promise((resolve) => setTimeout(resolve, PATIENCE_MS))]);
      }
    }
    this.listener.changing(this.changing = false);
    this.announce();
  }

  private async make(change: Change): Promise<boolean> {
    const before = this.description;
    try {
      this.description = await this.keeper.call(change.name, change.request as Calls[keyof Changes][0]);
    } catch (error) {
      if (before) this.listener.described(before);
      this.listener.failed((error as Error).message);
      return false;
    }
    const { job, layer } = this.description;
    if (job !== before?.job) {
      this.painted = -1;
      this.employSolvers();
      setTimeout(() => this.interruptSolvers(job), PATIENCE_MS);
    } else if (layer !== before.layer || !(change.name === "pin" || this.hasFailed)) {
      this.painted = -1;
      this.paint();
    }
    this.listener.described(this.description, change);
    return true;
  }

  private interruptSolvers(newJob: number): void {
    for (const solver of this.solvers) {
      if (solver.job !== undefined && solver.job < newJob) solver.remote.restart();
    }
  }

  private employSolvers(): void {
    this.solvers.filter((solver) => !solver.busy).forEach((solver) => this.employ(solver));
  }

  private async employ(solver: Solver): Promise<void> {
    solver.busy = true;
    while (!this.hasFailed) {
      const { parcel, job } = await this.keeper.call("lend", {});
      if (!parcel) break;
      try {
        solver.job = job;
        const solved = await solver.remote.call("solve", { bytes: parcel }, [parcel.buffer]).finally(() =>
          solver.job = undefined
        );
        const { done = -1 } = await this.keeper.call("merge", { bytes: solved.parcel }, [
          solved.parcel.buffer,
        ]);
        const due = !this.painting && (this.painted < 0 || performance.now() > this.paintAfter);
        if (done === 1 || (done >= 0 && due)) this.paint();
        this.employSolvers();
      } catch (error) {
        if (!(error instanceof Abandoned)) this.fail(job, error as Error);
      }
    }
    solver.busy = false;
  }

  private fail(job: number | undefined, error: Error): void {
    if (job !== this.description?.job) return;
    this.failedJob = job;
    this.listener.stopped(error.message);
    this.announce();
  }

  private async paint(): Promise<void> {
    const start = performance.now(), job = this.description?.job;
    this.painting = true;
    try {
      const picture = await this.keeper.call("paint", {});
      if (picture.done < 0) return;
      this.painted = picture.done;
      this.listener.painted(picture);
      this.paintAfter = start + Math.max(PAINT_EVERY_MS, (performance.now() - start) / PAINT_SHARE);
      this.announce();
    } catch (error) {
      this.fail(job, error as Error);
    } finally {
      this.painting = false;
    }
  }
}
