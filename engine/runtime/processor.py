"""Which processors can run the kernels that an installer brings."""

import os
import platform
import sys
from pathlib import Path

SHIPPED_KERNELS = Path(__file__).parents[1] / "kernels"
"""Only an installer's copy has this folder."""

_X86_64_V3 = ("avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")


def shipped_processor() -> str | None:
    """LLVM's name for the model that the shipped kernels are for, if there are any and this one runs them."""
    if not SHIPPED_KERNELS.is_dir():
        return None
    model = common_model()
    return model if os.environ.get("NUMBA_CPU_NAME", model) == model else None


def common_model() -> str | None:
    if sys.platform == "darwin" and platform.machine() == "arm64":
        return "apple-m1"
    from llvmlite import binding

    try:
        features = binding.get_host_cpu_features()
    except RuntimeError:  # LLVM does not know this processor.
        return None
    return "x86-64-v3" if all(features.get(name) for name in _X86_64_V3) else None
