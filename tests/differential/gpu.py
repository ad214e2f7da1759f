"""Loads cubins through the CUDA driver and launches their kernels, all in one context."""

import ctypes
import os
import sys
import tempfile
from ctypes import byref, c_size_t, c_uint64, c_void_p
from pathlib import Path


class GpuError(Exception):
    pass


class Gpu:
    def __init__(self) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.driver, name)(*arguments):
            raise GpuError(f"{name} gave error {status}")

    def allocate(self, size: int) -> int:
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(size))
        return address.value

    def read(self, address: int, size: int) -> bytes:
        content = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", content, c_uint64(address), c_size_t(size))
        return content.raw

    def run(self, cubin: Path, kernel: str, grid: int, block: int, variables: dict[str, bytes]) -> str:
        """Sets variables of a fresh copy of the module, runs a kernel, and returns what it printed."""
        module, function, address = c_void_p(), c_void_p(), c_uint64()
        self.call("cuModuleLoadData", byref(module), cubin.read_bytes())
        self.call("cuModuleGetFunction", byref(function), module, kernel.encode())
        for name, value in variables.items():
            self.call("cuModuleGetGlobal_v2", byref(address), None, module, name.encode())
            self.call("cuMemcpyHtoD_v2", address, value, c_size_t(len(value)))
        with tempfile.TemporaryFile("w+") as printed:
            sys.stdout.flush()
            output = os.dup(1)
            os.dup2(printed.fileno(), 1)
            try:
                self.call("cuLaunchKernel", function, grid, 1, 1, block, 1, 1, 0, None, None, None)
                self.call("cuCtxSynchronize")
                ctypes.CDLL(None).fflush(None)
            finally:
                os.dup2(output, 1)
                os.close(output)
            self.call("cuModuleUnload", module)
            printed.seek(0)
            return printed.read()
