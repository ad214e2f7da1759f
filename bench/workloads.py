"""Everyday operations of CuPy, PyTorch and tinygrad that compile kernels at run time. clients.py runs them."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy

Workloads = dict[str, Callable[[], Any]]
SIDE = 2048
SIZE = SIDE * SIDE
RANDOM = numpy.random.default_rng(1)
DTYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128".split()

RAW_SOURCE = """
#include <cooperative_groups.h>
#include <cuda_fp16.h>
extern "C" __global__ void rotate(const float *x, float *y) {
    __shared__ __half tile[256];
    auto block = cooperative_groups::this_thread_block();
    tile[block.thread_rank()] = __float2half(x[blockIdx.x * 256 + threadIdx.x]);
    block.sync();
    y[blockIdx.x * 256 + threadIdx.x] = __half2float(tile[(threadIdx.x + 1) % 256]);
}"""

TEMPLATE_SOURCE = """
template <class T, int N> __global__ void power(const T *x, T *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T product = 1;
    for (int k = 0; k < N; k++) product *= x[i];
    y[i] = product;
}"""


def calls(module: Any, names: str, *arguments: Any, label: str = "") -> Workloads:
    def bind(function: Any) -> Callable[[], Any]:
        return lambda: function(*arguments)

    return {f"{name} {label}".strip(): bind(getattr(module, name)) for name in names.split()}


def cupy_raw(cupy: Any, x: Any) -> Workloads:
    raw = cupy.RawKernel(RAW_SOURCE, "rotate")
    module = cupy.RawModule(code=TEMPLATE_SOURCE, name_expressions=["power<float, 5>"])
    elementwise = cupy.ElementwiseKernel("T x, T y", "T z", "z = (x - y) * (x + y)", "squares")
    reduction = cupy.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm")
    fused = cupy.fuse(kernel_name="decay")(lambda a, b: cupy.sum(cupy.exp(-a) * b + 1))

    def launch(kernel: Any) -> Any:
        y = cupy.empty_like(x)
        kernel((SIZE // 256,), (256,), (x, y))
        return y

    return {
        "RawKernel": lambda: launch(raw),
        "RawModule": lambda: launch(module.get_function("power<float, 5>")),
        "ElementwiseKernel": lambda: elementwise(x, x[::-1]),
        "ReductionKernel": lambda: reduction(x),
        "fuse": lambda: fused(x, x),
    }


def cupy_science(cupy: Any, x: Any, double: Any) -> Workloads:
    """Longer kernels than everyday arithmetic has."""
    modules = (f"cupyx.scipy.{name}" for name in ("special", "ndimage", "signal", "sparse", "interpolate"))
    special, ndimage, signal, sparse, interpolate = map(importlib.import_module, modules)
    image, volume, knots = x.reshape(SIDE, SIDE), x.reshape(256, 128, 128), cupy.linspace(0, 1, 100)
    window, mask = image[:5, :5].copy(), image > 0.6
    work = calls(special, "k1 y0 ndtri log_ndtr lambertw ellipk", double)
    work |= calls(special, "betainc", double + 1, double + 2, double)
    work |= calls(special, "gammaincinv expn", cupy.full(SIZE, 3.0), double)
    work |= calls(ndimage, "convolve", image, window)
    work |= calls(ndimage, "rotate", image, 30)
    work |= calls(ndimage, "minimum_filter", volume, 3, label="volume")
    work |= calls(ndimage, "median_filter", image, 7, label="wide")
    work |= calls(ndimage, "distance_transform_edt", mask)
    work |= calls(signal, "convolve2d", image, window)
    work |= calls(cupy, "tril nanstd cumprod packbits", mask.astype("uint8"))
    work |= calls(cupy, "interp", double, knots, knots)
    return work | {
        "label": lambda: ndimage.label(mask)[0] > 0,
        "map_coordinates": lambda: ndimage.map_coordinates(image, x.reshape(2, -1) * SIDE, order=1),
        "sosfilt": lambda: signal.sosfilt(cupy.array([[0.2, 0.4, 0.2, 1, -0.4, 0.2]]), double),
        "upfirdn": lambda: signal.upfirdn(x[:31], x, 3, 2),
        "sparse maximum": lambda: sparse.csr_matrix(image * mask).max(axis=1).toarray(),
        "spline": lambda: interpolate.BSpline(knots, knots[4:], 3)(double),
        "pad": lambda: cupy.pad(volume, 3, "reflect"),
        "volume transpose": lambda: volume.transpose(2, 0, 1) + 1,
        "partition": lambda: cupy.partition(x[: 1 << 20], 10)[10:11],
        "random gamma": lambda: cupy.random.RandomState(1).standard_gamma(2.5, SIZE),
        "random binomial": lambda: cupy.random.RandomState(1).binomial(100, 0.3, SIZE),
    }


def cupy_workloads() -> Workloads:
    cupy, special, ndimage = map(importlib.import_module, ["cupy", "cupyx.scipy.special", "cupyx.scipy.ndimage"])
    values = RANDOM.uniform(0.1, 0.9, SIZE)
    x, double = cupy.asarray(values.astype("float32")), cupy.asarray(values)
    typed = {dtype: cupy.asarray((values * 9).astype(dtype)) for dtype in DTYPES}
    image, small = x.reshape(SIDE, SIDE), typed["int32"]
    index = cupy.asarray(RANDOM.integers(0, SIZE, SIZE))
    work: Workloads = {}
    for dtype, array in typed.items():
        work |= calls(cupy, "add multiply less", array, array, label=dtype)
        work |= calls(x, "astype", dtype, label=dtype)
    for dtype in ("int32", "float32", "float64", "complex64"):
        work |= calls(cupy, "sum max argmax any cumsum mean absolute", typed[dtype], label=dtype)
    for dtype, array in (("float32", x), ("float64", double), ("complex128", typed["complex128"])):
        work |= calls(cupy, "sin tanh exp log sqrt arccos", array, label=dtype)
    work |= calls(cupy, "power arctan2 maximum floor_divide isclose", x, double)
    work |= calls(cupy, "var argmin nanmax flatnonzero count_nonzero diff round", image)
    work |= calls(cupy, "bincount unique invert", small)
    work |= calls(special, "erf erfinv gamma gammaln digamma expit j0 i0 ndtr exp1", double)
    work |= calls(special, "beta zeta gammainc", cupy.asarray(values + 1), double)
    work |= calls(ndimage, "gaussian_filter uniform_filter median_filter maximum_filter zoom shift", image, 3)
    work |= calls(ndimage, "sobel laplace binary_erosion", image)
    work |= {
        "take": lambda: x[index],
        "mask": lambda: x[x > 0.5],
        "where": lambda: cupy.where(x > 0.5, x, double),
        "transpose": lambda: cupy.ascontiguousarray(image.T),
        "sum of columns": lambda: image.sum(axis=0),
        "concatenate": lambda: cupy.concatenate([x, x, x]),
        "histogram": lambda: cupy.histogram(x, 64)[0],
        "searchsorted": lambda: cupy.searchsorted(cupy.linspace(0, 1, 100), double),
    }
    return work | cupy_science(cupy, x, double) | cupy_raw(cupy, x)


def torch_workloads() -> Workloads:
    torch, attention = map(importlib.import_module, ["torch", "torch.nn.attention"])
    double = torch.tensor(RANDOM.uniform(0.1, 0.9, SIZE), device="cuda")
    x = double.float()
    work: Workloads = {}
    for dtype, array in (("float32", x), ("float64", double)):
        names = "erfinv erfcx digamma gammaln i0 i1e ndtri sinc entr bessel_j0 airy_ai modified_bessel_k1"
        work |= calls(torch.special, names, array, label=dtype)
        work |= calls(torch.special, "zeta chebyshev_polynomial_t", array + 1, array + 3, label=dtype)
    work |= calls(torch, "exp log sqrt sin tanh acos sigmoid abs sgn", torch.complex(x, x.flip(0)), label="complex")
    work |= calls(torch.special, "erfinv digamma", x.bfloat16(), label="bfloat16")
    work |= calls(torch.special, "i1 log_ndtr", x.reshape(SIDE, SIDE)[:, ::2], label="strided")
    work |= calls(torch, "atan prod", torch.complex(double, double).sgn(), label="complex128")
    work |= calls(torch, "gcd lcm", (x * 999).int(), (x.flip(0) * 99).int())
    source = "template <class T> T blend(T a, T b, T t) { return a + t * (b - a); }"
    jitted = torch.cuda.jiterator._create_jit_fn(source, t=0.25)
    query = x.half().reshape(8, 8, 1024, 64)

    def compile_kernel() -> Any:
        y = torch.empty_like(x)
        torch.cuda._compile_kernel(TEMPLATE_SOURCE, "power<float, 3>")((SIZE // 256, 1, 1), (256, 1, 1), [x, y])
        return y

    def cudnn_attention() -> Any:
        with attention.sdpa_kernel(attention.SDPBackend.CUDNN_ATTENTION):
            return torch.nn.functional.scaled_dot_product_attention(query, query, query)

    return work | {
        "jiterator": lambda: jitted(x, x.flip(0)),
        "_compile_kernel once": compile_kernel,
        "cuDNN attention": cudnn_attention,
    }


def tinygrad_workloads() -> Workloads:
    tinygrad, nn = map(importlib.import_module, ["tinygrad", "tinygrad.nn"])
    tensor = tinygrad.Tensor

    def train() -> Any:
        tensor.manual_seed(1)
        images = tensor(RANDOM.uniform(size=(32, 1, 12, 12)).astype("float32"))
        labels = tensor(RANDOM.integers(0, 4, 32).astype("int32"))
        convolution, linear = nn.Conv2d(1, 8, 3), nn.Linear(200, 4)
        optimizer = nn.optim.Adam(nn.state.get_parameters([convolution, linear]))
        losses = []
        with tinygrad.Context(TRAINING=1):
            for _ in range(5):
                optimizer.zero_grad()
                scores = linear(convolution(images).relu().max_pool2d().flatten(1))
                loss = scores.sparse_categorical_crossentropy(labels)
                loss.backward()
                optimizer.step()
                losses.append(loss.item())
        return numpy.array(losses, "float32")

    return {"training once": train}


CLIENTS = {"cupy": cupy_workloads, "torch": torch_workloads, "tinygrad": tinygrad_workloads}
