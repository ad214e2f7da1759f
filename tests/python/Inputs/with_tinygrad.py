"""Gives tinygrad a CUDA device that is the emulator, and compares its results with NumPy's."""

from typing import Any

import numpy
from emulated import launch
from tinygrad import Tensor, dtypes
from tinygrad.device import Allocator, Compiled, Program
from tinygrad.renderer.cstyle import CUDARenderer
from tinygrad.runtime import ops_cuda


class HostMemory(Allocator):
    def _alloc(self, size: int, options: object) -> memoryview:
        return memoryview(bytearray(size))

    def _copyin(self, destination: memoryview, source: memoryview) -> None:
        destination[:] = source

    def _copyout(self, destination: memoryview, source: memoryview) -> None:
        destination[:] = source

    def _offset(self, buffer: memoryview, size: int, offset: int) -> memoryview:
        return buffer[offset : offset + size]


class EmulatedProgram(Program):
    def __init__(self, device: Compiled, compiled: Any) -> None:
        self.compiled = compiled

    def __call__(self, *buffers: memoryview, global_size: list[int], local_size: list[int], **others: object) -> None:
        launch(self.compiled.lib, self.compiled.name, global_size, local_size, buffers)


class EmulatedDevice(Compiled):
    def __init__(self, device: str) -> None:
        super().__init__(
            device, HostMemory(self, supports_transfer=False), [CUDARenderer], EmulatedProgram, arch="sm_90"
        )


def check(tensor: Tensor, expected: numpy.ndarray, tolerance: float = 1e-5) -> None:
    numpy.testing.assert_allclose(tensor.numpy(), expected, rtol=tolerance, atol=tolerance)


ops_cuda.CUDADevice = EmulatedDevice
a, b = numpy.random.default_rng(1).uniform(0.1, 1, (2, 32, 32)).astype("float32")
x, y = Tensor(a, device="CUDA"), Tensor(b, device="CUDA")
check((x.sin() * y.log()).exp(), numpy.exp(numpy.sin(a) * numpy.log(b)))
check(x.softmax(), numpy.exp(a) / numpy.exp(a).sum(1, keepdims=True))
check(x.argmax(0), a.argmax(0))
check(x @ y, a @ b)
check(x.half().contiguous().matmul(y.half().contiguous(), dtype=dtypes.float32), a @ b, 1e-2)
check((x @ y).relu().square().mean().gradient(x)[0], 2 * (a @ b) @ b.T / a.size)
print("all agree")
