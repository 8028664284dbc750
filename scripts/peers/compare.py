#!/usr/bin/env python3
"""Times qfringe beside GQIS, dynamiqs and QuTiP on the two benchmark scenes; see docs/performance.md."""

import argparse
import concurrent.futures
import dataclasses
import importlib
import importlib.metadata
import multiprocessing
import os
import pathlib
import shutil
import sys
import time
import traceback

from problem import Run
from tables import line, print_tables, run_cells
from with_qfringe import NoGpuError, Qfringe


@dataclasses.dataclass
class Part:
    name: str
    package: str  # run by the module with_PACKAGE
    function: str
    cores: slice  # of the physical cores


# Timed cores are counted from the end, since the first one takes the system's interrupts.
ONE_CORE, TWO_CORES, SPARE_CORE, GPU_HOSTS = slice(-1, None), slice(-3, -1), slice(-4, -3), slice(None, -4)
FEWEST_CORES_SIDE_BY_SIDE = 6
PARTS = [
    Part("gpu", "qfringe", "on_gpu", GPU_HOSTS),
    Part("gqis", "gqis", "on_wide", GPU_HOSTS),
    Part("dynamiqs-wide", "dynamiqs", "on_wide", GPU_HOSTS),
    Part("dynamiqs-classic", "dynamiqs", "on_classic", GPU_HOSTS),
    Part("one-core", "qfringe", "on_one_core", ONE_CORE),
    Part("qutip", "qutip", "on_both", ONE_CORE),
    Part("two-cores", "qfringe", "on_two_cores", TWO_CORES),
    Part("process", "qfringe", "as_process", TWO_CORES),
]
Outcome = tuple[list[Run], bool]  # and whether it ended well


def physical_cores() -> list[set[int]]:
    """The allowed hardware threads of each."""
    cores: dict[str, set[int]] = {}
    for thread in sorted(os.sched_getaffinity(0)):
        siblings = pathlib.Path(f"/sys/devices/system/cpu/cpu{thread}/topology/thread_siblings_list")
        cores.setdefault(siblings.read_text() if siblings.exists() else str(thread), set()).add(thread)
    return list(cores.values())


def threads_for(part: Part) -> set[int]:
    cores = physical_cores()
    if part.cores == GPU_HOSTS:
        return set().union(*(cores[GPU_HOSTS] or cores))
    if part.cores == TWO_CORES and len(cores) < 3:
        return {min(core) for core in cores}
    return {min(core) for core in cores[part.cores]}


def measure(part: Part, qfringe: Qfringe) -> Outcome:
    """Takes over its process. Rows go to standard error as they come."""
    name, runs, start = part.name, [], time.monotonic()
    threads = threads_for(part)
    if part.cores == TWO_CORES and len(threads) < 2:
        print(f"{name}: left out, since there is only one core.")
        return [], True
    os.sched_setaffinity(0, threads)
    try:
        module = importlib.import_module(f"with_{part.package}")
        version = "" if part.package == "qfringe" else f" {importlib.metadata.version(part.package)}"
        for run in getattr(module, part.function)(qfringe):
            print(line(run_cells(run)), file=sys.stderr)
            runs.append(run)
        seconds = time.monotonic() - start
        print(f"{name}: {part.package}{version} on processors {sorted(threads)}, {seconds:.0f} s.")
    except ModuleNotFoundError as error:
        print(f"{name}: left out, since {error.name} is not installed.")
    except NoGpuError:
        print(f"{name}: left out, since qfringe finds no GPU.")
    except Exception:
        print(f"{name}: failed.\n{traceback.format_exc()}")
        return runs, False
    return runs, True


def in_turn(parts: list[Part], qfringe: Qfringe) -> list[Outcome]:
    """Each in a new process, so that no library's threads or GPU memory outlive its part."""
    outcomes = []
    for part in parts:
        with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            outcomes.append(process.submit(measure, part, qfringe).result())
    return outcomes


def side_by_side(parts: list[Part], qfringe: Qfringe) -> list[Outcome]:
    parts = [dataclasses.replace(part, cores=SPARE_CORE) if part.name == "qutip" else part for part in parts]
    with concurrent.futures.ThreadPoolExecutor(len(PARTS)) as threads:
        queues = [
            threads.submit(in_turn, [part for part in parts if part.cores == cores], qfringe)
            for cores in (ONE_CORE, TWO_CORES, SPARE_CORE)
        ]
        # qfringe's milliseconds are timed before any peer so much as opens the GPU.
        first = in_turn([part for part in parts if part.name == "gpu"], qfringe)
        peers = [part for part in parts if part.cores == GPU_HOSTS and part.name != "gpu"]
        queues += [threads.submit(in_turn, [part], qfringe) for part in peers]
        return first + [outcome for queue in queues for outcome in queue.result()]


def main() -> None:
    names = [part.name for part in PARTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(names)}; all by default")
    parser.add_argument("--qfringe", default="build/qfringe", metavar="PROGRAM", help="default: %(default)s")
    parser.add_argument(
        "--side-by-side", action="store_true", help="run the parts at once, on their own cores"
    )
    parser.add_argument("--quick", action="store_true", help="small sizes: a check, not a measurement")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.parts if name not in names]:
        parser.error(f"there is no part {unknown[0]!r}; the parts are {', '.join(names)}")
    if not shutil.which(arguments.qfringe):
        parser.error(f"there is no program {arguments.qfringe!r}; build it, or name it with --qfringe")
    if arguments.side_by_side and len(physical_cores()) < FEWEST_CORES_SIDE_BY_SIDE:
        parser.error(f"--side-by-side needs {FEWEST_CORES_SIDE_BY_SIDE} physical cores")

    # The parts inherit these. JAX would take most of the GPU's memory, and BLAS a thread for every core.
    os.environ.update(XLA_PYTHON_CLIENT_PREALLOCATE="false", OPENBLAS_NUM_THREADS="1", PYTHONUNBUFFERED="1")
    parts = [part for part in PARTS if part.name in (arguments.parts or names)]
    schedule = side_by_side if arguments.side_by_side else in_turn
    outcomes = schedule(parts, Qfringe(arguments.qfringe, arguments.quick))
    print_tables([run for runs, _ in outcomes for run in runs])
    if arguments.quick:
        print("\nWith --quick the sizes are small and differ between solvers, so these figures mean nothing.")
    sys.exit(not all(well for _, well in outcomes))


if __name__ == "__main__":
    main()
