"""Compiles a kernel on CuPy's headers with CuPy's own binding of NVRTC, and compares its results with NumPy's."""

import os
from pathlib import Path

import cupy
import numpy
from cupy_backends.cuda.libs import nvrtc
from emulated import launch

SOURCE = """
#include <cupy/complex.cuh>
#include <cupy/carray.cuh>
#include <cupy/float16.cuh>
#include <cupy/atomics.cuh>

template <class T> __global__ void mix(const complex<T> *z, const float16 *h, complex<T> *w, double *total) {
    CUPY_FOR(i, 64) {
        w[i] = exp(z[i]) / (conj(z[i]) + T(h[i] * h[i]));
        atomicAdd(total, abs(z[i]) * 3);
    }
}"""

own, toolkit = Path(cupy.__file__).parent / "_core/include", Path(os.environ["CUDA_HOME"], "include")
folders = [own, *(own / "cupy/_cccl" / part for part in ("cub", "thrust", "libcudacxx")), toolkit]
program = nvrtc.createProgram(SOURCE, "mix.cu", [], [])
nvrtc.addNameExpression(program, "mix<float>")
try:
    nvrtc.compileProgram(program, ["-arch=compute_90", "--std=c++17", "-ftz=true", *(f"-I{path}" for path in folders)])
finally:
    print(nvrtc.getProgramLog(program))

real, imaginary = numpy.random.default_rng(1).uniform(0.5, 1, (2, 64))
z, h, total = (real + 1j * imaginary).astype("complex64"), real.astype("float16"), numpy.zeros(1)
w = numpy.zeros_like(z)
buffers = [array.view("uint8") for array in (z, h, w, total)]
launch(nvrtc.getPTX(program), nvrtc.getLoweredName(program, "mix<float>"), [2], [16], buffers)
numpy.testing.assert_allclose(w, numpy.exp(z) / (z.conj() + h.astype("float32") ** 2), rtol=1e-3)
numpy.testing.assert_allclose(total, abs(z).sum() * 3, rtol=1e-6)
print("all agree")
