"""Switches a Python program from NVIDIA's NVRTC to Brisk.

Call enable() before importing CuPy, PyTorch or tinygrad, or run the program as `python -m brisk script.py`.
"""

import ctypes
import os
import re
import signal
import sys
import warnings
from pathlib import Path
from typing import NoReturn

__all__ = ["enable", "library_path", "run_compiler"]

_PACKAGE = Path(__file__).resolve().parent
_MAJOR_VERSIONS = (13, 12)


def library_path(major: int = 13) -> Path:
    """The library that stands for libnvrtc.so.MAJOR. BRISK_LIBRARY_DIR may name a build folder that holds it."""
    folder = Path(os.environ.get("BRISK_LIBRARY_DIR", _PACKAGE / "lib/brisk")).resolve()
    return folder / f"libnvrtc.so.{major}"


def _loaded_libraries() -> set[Path]:
    maps = Path("/proc/self/maps").read_text(errors="surrogateescape")
    return set(map(Path, re.findall(r" (/.*/libnvrtc(?:-[0-9a-f]+)?\.so[.\d]*)$", maps, re.MULTILINE)))


def _in_wheels(pattern: str) -> Path | None:
    return next((path for folder in sys.path for path in Path(folder or ".").glob(f"nvidia/{pattern}")), None)


def _point_at_wheels() -> None:
    """What the client came with goes before a toolkit, which may be of another version."""
    if libdevice := _in_wheels("cu13/nvvm/libdevice/libdevice.10.bc"):
        os.environ.setdefault("BRISK_CUDA_PATH", str(libdevice.parents[2]))
    if assembler := _in_wheels("nvjitlink/lib/libnvJitLink.so.12"):
        ctypes.CDLL(str(assembler))  # CUDA 12's wheels have a folder each, where the library would not look
    for major in _MAJOR_VERSIONS:
        if original := _in_wheels(f"*/lib/libnvrtc.so.{major}"):
            os.environ.setdefault(f"BRISK_NVRTC_{major}", str(original))


def _separate_caches(version: str) -> None:
    """CuPy's cache tells compilers apart. PyTorch's and tinygrad's do not, so Brisk gets its own beside each."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    own = f"brisk-{version}"
    for variable, default in (("PYTORCH_KERNEL_CACHE_PATH", "torch/kernels"), ("CACHEDB", "tinygrad/cache.db")):
        shared = Path(os.environ.get(variable) or home / default)
        if own not in shared.name:
            os.environ[variable] = str(shared.with_name(f"{own}-{shared.name}"))
    try:
        Path(os.environ["PYTORCH_KERNEL_CACHE_PATH"]).mkdir(parents=True, exist_ok=True)
    except OSError:
        os.environ["USE_PYTORCH_KERNEL_CACHE"] = "0"


def _preload_in_children(libraries: list[Path]) -> None:
    """The loader splits this variable at spaces and colons, so a path that holds one cannot go there."""
    listed = os.environ.get("LD_PRELOAD", "").split()
    missing = [name for name in map(str, libraries) if name not in listed and not re.search("[ :]", name)]
    os.environ["LD_PRELOAD"] = " ".join(listed + missing)


def enable(fallback: bool = True) -> bool:
    """Loads Brisk under NVRTC's name, so that clients imported later, and child processes, get it.

    With `fallback`, NVIDIA's NVRTC compiles what Brisk cannot, and one line says so; BRISK_FALLBACK overrides this.
    Returns False, with a warning, if NVIDIA's NVRTC is already loaded.
    """
    ours = [library_path(major) for major in _MAJOR_VERSIONS]
    loaded = _loaded_libraries()
    if loaded and loaded.isdisjoint(ours):
        warnings.warn(
            f"Brisk is not in use: {min(loaded)} is already loaded. "
            "Call brisk.enable() before importing CuPy, PyTorch or tinygrad.",
            RuntimeWarning,
            stacklevel=2,
        )
        return False
    os.environ.setdefault("BRISK_FALLBACK", str(int(fallback)))
    _point_at_wheels()
    version = [ctypes.CDLL(str(path)) for path in ours][0].brisk_version
    version.restype = ctypes.c_char_p
    _separate_caches(version().decode())
    os.environ["NVRTC_PATH"] = str(ours[0])
    _preload_in_children(ours)
    return True


def run_compiler() -> NoReturn:
    """The briskcc command."""
    compiler = _PACKAGE / "bin/briskcc"
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):  # or a program that -run starts would ignore them too
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(compiler, [str(compiler), *sys.argv[1:]])
