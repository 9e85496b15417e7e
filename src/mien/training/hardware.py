"""Fitting precision and memory handling to the machine."""

import ctypes
import mmap
import os
import platform
from functools import cache

import torch

from mien.errors import MienError
from mien.machine import describe_machine

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_BLOCK = 2**29


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 itself. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    # oneDNN obeys this cap on instruction sets, whatever the processor has.
    cap = os.environ.get(
        "ONEDNN_MAX_CPU_ISA", os.environ.get("DNNL_MAX_CPU_ISA", "DEFAULT")
    ).upper()
    allowed = any(name in cap for name in ("BF16", "FP16", "AMX", "AVX10", "DEFAULT", "ALL"))
    return device.type == "cpu" and allowed and torch.cpu._is_avx512_bf16_supported()


def choose_device(accelerator: str) -> torch.device:
    available = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if accelerator == "auto":
        return torch.device(next(name for name, present in available.items() if present))
    if not available.get(accelerator):
        raise MienError(
            f"The accelerator {accelerator!r} is not available. Set trainer.accelerator=auto."
        )
    return torch.device(accelerator)


def choose_precision(precision: str, device: torch.device) -> str:
    if precision != "auto":
        return precision
    if has_fast_bfloat16(device):
        return "bf16-mixed"
    return "16-mixed" if device.type == "cuda" else "32-true"


def describe(device: torch.device, processes: int) -> str:
    name = {
        "cpu": lambda: describe_machine(torch.get_num_threads()),
        "cuda": torch.cuda.get_device_name,
        "mps": lambda: "Apple GPU",
    }[device.type]()
    return name if processes == 1 else f"{name}, {processes} processes"


def keep_freed_memory() -> None:
    """Stop glibc from returning each step's large buffers, only to fault them in again.

    They go on huge pages, which spares the processor most address lookups.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**30)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        libc.malloc.restype = ctypes.c_void_p
        # Only addresses are reserved; a page takes memory when it is first used.
        blocks = [libc.malloc(_BLOCK) or 0 for _ in range(3)]
        for block in blocks:
            start = ctypes.c_void_p(block - block % mmap.PAGESIZE)
            libc.madvise(start, _BLOCK, mmap.MADV_HUGEPAGE)
        for block in blocks:
            libc.free(ctypes.c_void_p(block))
