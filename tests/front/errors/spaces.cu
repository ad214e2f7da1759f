// RUN: %python %S/../Inputs/expect_errors.py %s

__global__ int k() { return 0; } // error: a __global__ function must have a void return type

struct S { __global__ void k() {} }; // error: a __global__ function cannot be a member function

__global__ void k(int, ...) {} // error: a __global__ function cannot have an ellipsis

__global__ void k(int &&r) {} // error: cannot have a parameter of rvalue reference type

constexpr __global__ void k() {} // error: a __global__ function cannot be constexpr

__global__ __device__ void k() {} // error: a __global__ function cannot also be __host__ or __device__

__device__ void k();
__global__ void k() {} // error: must be __global__ in all of its declarations or in none

__global__ int v; // error: only a function can be __global__

__shared__ void f(); // error: only a variable can be __shared__

struct S { __shared__ int a; }; // error: only a variable can be __shared__

__global__ void k() { __shared__ int s = 0; } // error: cannot have an initializer

__global__ void k() { __constant__ int c; } // error: an automatic variable cannot be __constant__

__shared__ __constant__ int v; // error: only one of __shared__, __constant__ and __managed__

__global__ void k() { thread_local int t; } // error: thread_local is not supported in device code

__global__ void k(int n) { __shared__ int s[n]; } // error: array size is not a constant

__global__ void k(__grid_constant__ int n) {} // error: a __grid_constant__ parameter must have a const type

__global__ void __launch_bounds__(-1) k() {} // error: is negative

__global__ void __launch_bounds__(1, 2, 3, 4) k() {} // error: too many operands for 'launch_bounds'
