// The toolkit's headers for half, bfloat16 and 8-bit floats. The expected hashes come from nvcc's build.
// RUN: brisk-run -arch=sm_90 -I%cuda/include --block=8 %s | %same %S/Inputs/half.expected
#include "../builtin/Inputs/digest.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

template <class Pair> __device__ unsigned long long halves(Pair pair) { return both(__low2float(pair), __high2float(pair)); }

#define SCALARS(T) \
    DIGEST((float)T(s.f)) DIGEST((float)T(s.x)) DIGEST((float)T(s.n)) DIGEST((int)T(s.f)) DIGEST((float)T(s.l)) \
    DIGEST((float)(T(s.f) + T(s.g))) DIGEST((float)(T(s.f) * T(s.g))) DIGEST((float)-T(s.f)) DIGEST(T(s.f) < T(s.g)) \
    DIGEST((float)__hfma(T(s.f), T(s.g), T(s.h))) DIGEST((float)__hmax(T(s.f), T(s.g))) DIGEST(__hisnan(T(s.f))) \
    DIGEST((float)__habs(T(s.f))) DIGEST((float)hfloor(T(s.f))) DIGEST((float)__hadd_sat(T(s.f), T(s.g))) \
    DIGEST((float)__shfl_xor_sync(0xff, T(s.f), 1))
#define PAIRS(make) \
    DIGEST(halves(make(s.f, s.g) - make(s.h, s.f))) DIGEST(halves(__hfma2(make(s.f, s.g), make(s.g, s.h), make(s.h, 1)))) \
    DIGEST(halves(__hgt2(make(s.f, s.g), make(s.g, s.h)))) DIGEST(halves(__lowhigh2highlow(make(s.f, s.g)))) \
    DIGEST(halves(__hmin2(make(s.f, s.g), make(s.h, 0)))) DIGEST(__hbeq2(make(s.f, 1), make(s.f, 1)))

__device__ __half total;

__global__ void test() {
    SCALARS(__half) SCALARS(__nv_bfloat16) PAIRS(__floats2half2_rn) PAIRS(__floats2bfloat162_rn)
    DIGEST((float)__float2half_rz(s.f)) DIGEST((float)__float2bfloat16_ru(s.f)) DIGEST(__half2short_rd(s.f))
    DIGEST((float)__nv_fp8_e4m3(s.f)) DIGEST((float)__nv_fp8_e5m2(s.x)) DIGEST(__nv_fp8x2_e4m3(make_float2(s.f, s.g)).__x)
    atomicAdd(&total, __half(0.5f));
    __syncthreads();
    if (threadIdx.x == 0) printf("total %g\n", (float)__ldcg(&total));
}
