// NVRTC's macros, the choice by target that it offers without an #include, and the pragmas that reach the parser.
// RUN: brisk-pp -rtc -arch=90a -std=14 -P %s | FileCheck %s
// RUN: brisk-pp -rtc -arch=90a -tokens %s | FileCheck %s --check-prefix=TOKENS
__CUDA_ARCH__ __CUDA_ARCH_FEAT_SM90_ALL __CUDACC_RTC__ __NVCC__ __GNUC__ __cplusplus __cpp_if_constexpr
// CHECK: 900 1 1 __NVCC__ __GNUC__ 201402L __cpp_if_constexpr
NV_IF_TARGET(NV_IS_HOST, (a, b;), (c; NV_IF_TARGET(NV_PROVIDES_SM_80, d;))) NV_IF_TARGET(NV_PROVIDES_SM_100, e;)
// CHECK-NEXT: {c; {d;}} {}
NV_DISPATCH_TARGET(NV_IS_EXACTLY_SM_80, (a;), NV_HAS_FEATURE_SM_90a, (f(b);), NV_ANY_TARGET, (c;))
// CHECK-NEXT: {f(b);}
#define NV_HAS_FEATURE_SM_100f __NV_HAS_FEATURE_SM_100f
NV_IF_ELSE_TARGET(NV_HAS_FEATURE_SM_100f, (a;), (b;))
// CHECK-NEXT: {b;}
__has_builtin(known) __has_builtin(other) __has_cpp_attribute(gnu::known)
// CHECK-NEXT: 1 0 1
#define COUNT 4
#pragma nv_diag_suppress 177
#pragma unroll COUNT
and __restrict
// TOKENS-NOT:  nv_diag_suppress
// TOKENS:      #pragma:
// TOKENS-NEXT: identifier: unroll
// TOKENS-NEXT: number: 4
// TOKENS-NEXT: end of #pragma:
// TOKENS-NEXT: &&: and
// TOKENS-NEXT: __restrict__: __restrict

// A macro at the start of a line may make a pragma, which ends with that line.
#define UNROLL #pragma unroll
#define UNKNOWN #pragma other
UNROLL COUNT
UNKNOWN dropped
kept
// TOKENS-NEXT: #pragma:
// TOKENS-NEXT: identifier: unroll
// TOKENS-NEXT: number: 4
// TOKENS-NEXT: end of #pragma:
// TOKENS-NEXT: identifier: kept
