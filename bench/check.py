"""`smprobe check` on the toolkit's libraries, beside nvdisasm on the same cubins."""

from __future__ import annotations

import ctypes
import json
import os
import shutil
import struct
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

from bench.support import PROGRAM, ROOT, Bench, BenchError, Cost, Figure, at_most, plain
from tests.system.disassembly import disagreements

ARCH = 90
LARGE = "libcublasLt.so"
PEERS = ["libcurand.so", "libcublas.so"]
LARGEST_COMPARED_BYTES = 300_000  # of the second peer, since Python is slow at it
MANY_CORES = 8  # with fewer, disassembling cuBLAS takes minutes
MOST_MB = 134  # or twice the largest cubin
FATBIN_MAGIC = b"\x50\xed\x55\xba\x01\x00\x10\x00"
ENTRY = struct.Struct("<H2xIQI8xI8xQ8xQ")
KIND_CUBIN, FLAG_ZSTD = 2, 1 << 15


def find_library(name: str) -> Path:
    homes = (os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda")
    for path in (Path(home, "lib64", name) for home in homes if home):
        if path.exists():
            return path
    raise BenchError(f"{name} was not found; set CUDA_HOME")


def entries(library: Path) -> Iterator[tuple[memoryview, int]]:
    """Each cubin for ARCH as it is stored, and its unpacked size if it is compressed."""
    data = library.read_bytes()
    at = 0
    while (at := data.find(FATBIN_MAGIC, at)) >= 0:
        end = at + 16 + struct.unpack_from("<Q", data, at + 8)[0]
        at += 16
        while at < end:
            kind, header, padded, packed, arch, flags, size = ENTRY.unpack_from(data, at)
            if (kind, arch) == (KIND_CUBIN, ARCH):
                stored = memoryview(data)[at + header :][: packed or padded]
                yield stored, size if flags & FLAG_ZSTD else 0
            at += header + padded


def extract(library: Path, folder: Path) -> list[Path]:
    """Largest first, which keeps the cores busy to the end."""
    unpack = ctypes.CDLL("libzstd.so.1").ZSTD_decompress
    paths = []
    for index, (stored, size) in enumerate(entries(library)):
        cubin = ctypes.create_string_buffer(size)
        if size:
            unpack(cubin, ctypes.c_size_t(size), bytes(stored), ctypes.c_size_t(len(stored)))
        paths.append(folder / f"{library.stem}-{index}.cubin")
        paths[-1].write_bytes(cubin.raw or stored)
    return sorted(paths, key=lambda path: -path.stat().st_size)


def disassemble(cubin: Path) -> None:
    """As quickly as nvdisasm can."""
    program = shutil.which("nvdisasm") or ROOT / "build/tools/nvdisasm"
    with open(cubin.with_suffix(".sass"), "w") as listing:
        subprocess.run([program, "-c", "-ndf", cubin], stdout=listing, check=True)


def compare(cubin: Path) -> tuple[int, list[str]]:
    """That quick listing lacks the targets of indirect branches, so their cubins are left out."""
    listing = cubin.with_suffix(".sass").read_text()
    done = subprocess.run([PROGRAM, "check", cubin, "--json"], capture_output=True, check=False)
    if " BRX" in listing or b"has no kernel" in done.stderr:
        return 0, []
    return disagreements(listing, json.loads(done.stdout)["kernels"])


def against_nvdisasm(bench: Bench, library: Path, seconds: float) -> Iterator[Figure]:
    cubins = extract(library, bench.scratch)
    started = time.monotonic()
    with ThreadPoolExecutor(bench.cores) as pool:
        list(pool.map(disassemble, cubins))
    theirs = time.monotonic() - started
    yield plain(f"{library.name}: check", seconds, "s")
    yield plain(f"{library.name}: nvdisasm on all cores", theirs, "s")
    yield at_most(f"{library.name}: check / nvdisasm", seconds / theirs, 1.2, "x")
    small = [cubin for cubin in cubins if cubin.stat().st_size < LARGEST_COMPARED_BYTES]
    with ProcessPoolExecutor(bench.cores) as processes:
        results = list(processes.map(compare, cubins if library.name == PEERS[0] else small))
    compared = sum(count for count, _ in results)
    faults = [fault for _, found in results for fault in found]
    name = f"{library.name}: of {compared} loops, unlike nvdisasm's"
    yield Figure(name, str(len(faults)), "none", compared > 0 and not faults)


def against_release(bench: Bench, library: Path, cost: Cost) -> Figure:
    """The last release predicted nothing."""
    release = bench.last_release()
    if not release:
        return Figure("git lacks the last release; name it with RELEASE_TREE=", "")
    tree = bench.clean_tree(release)
    bench.cost("make", "build/smprobe", folder=tree)
    theirs = bench.best_cost(tree / "build/smprobe", "check", library, "--arch", ARCH)
    ratio = cost.processor_seconds / theirs.processor_seconds
    return at_most(f"{library.name}: processor time / the last release's", ratio, 5, "x")


def figures(bench: Bench) -> Iterator[Figure]:
    peers = PEERS[: 2 if bench.cores >= MANY_CORES else 1]
    # These come first, since a child's peak memory is never less than this process's.
    costs = {
        name: bench.best_cost(PROGRAM, "check", find_library(name), "--arch", ARCH)
        for name in (LARGE, *peers)
    }
    large = find_library(LARGE)
    largest_mb = max(size or len(stored) for stored, size in entries(large)) / 1e6
    yield plain(f"{LARGE}: size", large.stat().st_size / 1e6, "MB")
    yield plain(f"{LARGE}: largest cubin", largest_mb, "MB")
    yield plain(f"{LARGE}: check", costs[LARGE].seconds, "s")
    limit_mb = max(MOST_MB, round(2 * largest_mb))
    yield at_most(f"{LARGE}: memory", costs[LARGE].peak_mb, limit_mb, "MB")
    yield against_release(bench, large, costs[LARGE])
    for name in peers:
        yield from against_nvdisasm(bench, find_library(name), costs[name].seconds)
