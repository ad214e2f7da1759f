// The preprocessor's part of the built-ins.
#include "builtin/builtin.h"

// clang-format off
#define GUARD(header) "#define __" #header "_H__\n"
#define ATTRIBUTE(macro, attribute) "#define " #macro " __attribute__((" #attribute "))\n"
#define ATTRIBUTE_OF(macro, attribute) "#define " #macro "(...) __attribute__((" #attribute "(__VA_ARGS__)))\n"
#define STREAM(name, handle) "#define cudaStream" #name " ((cudaStream_t)(" #handle "))\n"

// Including a header of the toolkit that the table stands for does nothing.
#define COMMON_MACROS \
    GUARD(COMMON_FUNCTIONS) GUARD(DEVICE_ATOMIC_FUNCTIONS) GUARD(DEVICE_DOUBLE_FUNCTIONS) GUARD(DEVICE_FUNCTIONS) \
    GUARD(DEVICE_LAUNCH_PARAMETERS) GUARD(MATH_FUNCTIONS) GUARD(SM_20_ATOMIC_FUNCTIONS) GUARD(SM_20_INTRINSICS) \
    GUARD(SM_30_INTRINSICS) GUARD(SM_32_ATOMIC_FUNCTIONS) GUARD(SM_32_INTRINSICS) GUARD(SM_35_INTRINSICS) \
    GUARD(SM_60_ATOMIC_FUNCTIONS) GUARD(SM_61_INTRINSICS) GUARD(SURFACE_INDIRECT_FUNCTIONS) \
    GUARD(TEXTURE_INDIRECT_FUNCTIONS) GUARD(DEVICE_TYPES) GUARD(VECTOR_FUNCTIONS) GUARD(VECTOR_TYPES) \
    "#define __NV_SILENCE_DEPRECATION_BEGIN\n" \
    "#define __NV_SILENCE_DEPRECATION_END\n" \
    "#define __builtin_va_arg(list, ...) __next_argument<__VA_ARGS__>(list)\n"

// It changes what a launch means, so it must not pass for an attribute that can be ignored.
#define REFUSED_BLOCK_SIZE \
    "#undef __block_size__\n" \
    "#define __block_size__(...) _Pragma(\"GCC error \\\"__block_size__ is not supported\\\"\")\n"

#define SPECIAL_FUNCTIONS(file) "#define _GLIBCXX_TR1_" #file "_TCC 1\n"
#define WITHOUT(type) "#undef __HAVE_" #type "\n#define __HAVE_" #type " 0\n"

// A third of the tokens of <math.h> serve only the bodies of host functions, which are never parsed: the workings of
// libstdc++'s special functions, and glibc's copies of each function for the types _FloatN.
#define HOST_ONLY_MATH \
    SPECIAL_FUNCTIONS(BESSEL_FUNCTION) SPECIAL_FUNCTIONS(BETA_FUNCTION) SPECIAL_FUNCTIONS(ELL_INTEGRAL) \
    SPECIAL_FUNCTIONS(EXP_INTEGRAL) SPECIAL_FUNCTIONS(GAMMA) SPECIAL_FUNCTIONS(HYPERGEOMETRIC) \
    SPECIAL_FUNCTIONS(LEGENDRE_FUNCTION) SPECIAL_FUNCTIONS(MODIFIED_BESSEL_FUNC) SPECIAL_FUNCTIONS(POLY_HERMITE) \
    SPECIAL_FUNCTIONS(POLY_LAGUERRE) SPECIAL_FUNCTIONS(RIEMANN_ZETA) \
    "#if __has_include(<bits/floatn.h>)\n#include <features.h>\n#include <bits/floatn.h>\n#endif\n" \
    WITHOUT(FLOAT32) WITHOUT(FLOAT64) WITHOUT(FLOAT128) WITHOUT(DISTINCT_FLOAT128) WITHOUT(FLOAT32X) WITHOUT(FLOAT64X)

// The library's headers are those that a program gets under nvcc without asking.
static const char hosted_prelude[] =
    COMMON_MACROS
    HOST_ONLY_MATH
    "#include <cuda_runtime.h>\n"
    REFUSED_BLOCK_SIZE
    "#include <assert.h>\n"
    "#include <math.h>\n"
    "#include <stdio.h>\n"
    "#include <stdlib.h>\n"
    "#include <string.h>\n"
    "#include <time.h>\n"
    "#include <new>\n";

static const char nvrtc_prelude[] =
    COMMON_MACROS
    GUARD(CUDA_DEVICE_RUNTIME_API) GUARD(CUDA_RUNTIME_API) GUARD(CUDA_RUNTIME) GUARD(DRIVER_TYPES)
    GUARD(HOST_CONFIG) GUARD(HOST_DEFINES) GUARD(LIBRARY_TYPES) GUARD(SURFACE_TYPES) GUARD(TEXTURE_TYPES)
    ATTRIBUTE(__host__, host) ATTRIBUTE(__device__, device) ATTRIBUTE(__global__, global)
    ATTRIBUTE(__shared__, shared) ATTRIBUTE(__constant__, constant) ATTRIBUTE(__managed__, managed)
    ATTRIBUTE(__grid_constant__, grid_constant) ATTRIBUTE(__no_return__, noreturn)
    ATTRIBUTE(__inline_hint__, nv_inline_hint) ATTRIBUTE(__nv_pure__, nv_pure)
    ATTRIBUTE_OF(__align__, aligned) ATTRIBUTE_OF(__builtin_align__, aligned)
    ATTRIBUTE_OF(__launch_bounds__, launch_bounds) ATTRIBUTE_OF(__cluster_dims__, cluster_dims)
    ATTRIBUTE_OF(__maxnreg__, maxnreg) ATTRIBUTE_OF(__local_maxnreg__, local_maxnreg)
    REFUSED_BLOCK_SIZE
    "#define __forceinline__ __inline__ __attribute__((always_inline))\n"
    "#define __annotate__(name) __attribute__((name))\n"
    "#define __location__(name) __attribute__((name))\n"
    "#define __device_builtin__\n"
    "#define __cudart_builtin__\n"
    "#define __cdecl\n"
    "#define __THROW\n"
    "#define CUDARTAPI\n"
    "#define CUDART_CB\n"
    "#define CUDART_DEVICE __device__\n"
    "#define __CUDA_ARCH_HAS_FEATURE__(feature) __CUDA_ARCH_FEAT_##feature\n"
    "#define __CUDA_HAS_ARCH_SPECIFIC(number) (__CUDA_ARCH_SPECIFIC__ == number)\n"
    "#define __CUDA_HAS_ARCH_FAMILY_SPECIFIC(number) (__CUDA_ARCH_FAMILY_SPECIFIC__ == number)\n"
    STREAM(Legacy, 1) STREAM(PerThread, 2) STREAM(TailLaunch, 3) STREAM(FireAndForget, 4)
    STREAM(GraphTailLaunch, 1UL << 56) STREAM(GraphFireAndForget, 2UL << 56)
    STREAM(GraphFireAndForgetAsSibling, 3UL << 56)
    "#define NULL 0\n"
    "#define va_start(list, last) __builtin_va_start(list, last)\n"
    "#define va_arg(list, type) __builtin_va_arg(list, type)\n"
    "#define va_copy(to, from) __builtin_va_copy(to, from)\n"
    "#define va_end(list) __builtin_va_end(list)\n"
    "#ifdef NDEBUG\n"
    "#define assert(...) static_cast<void>(0)\n"
    "#else\n"
    "#define assert(...) ((__VA_ARGS__) ? static_cast<void>(0)"
    " : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__, 1))\n"
    "#endif\n";
// clang-format on

const char *builtin_prelude(bool hosted) { return hosted ? hosted_prelude : nvrtc_prelude; }
