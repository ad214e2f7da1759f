// Mistakes in declaring and calling kernels, device functions and device variables.
// RUN: %python %S/../Inputs/expect_errors.py %s

__global__ k(int *p) {} // error: the function 'k' needs a return type

global void k() {} // error: use of undeclared identifier 'global'; did you mean '__global__'?

_global_ void k() {} // error: use of undeclared identifier '_global_'; did you mean '__global__'?

__global__ void k(int &r, ...) {} // error: a __global__ function cannot have an ellipsis

__global__ void k(int a, b) {} // error: use of undeclared identifier 'b'

__global__ void k(int a; int b) {} // error: expected ',' or ')' before ';'

__global__ void k(float a[][]) {} // error: cannot form an array of 'float[]'

__global__ void k(int a, int a) {} // error: redefinition of 'a'

__global__ void k() {}
} // error: this '}' closes nothing

__global__ void k();
{} // error: this body belongs to no function; is there a stray ';' before it?

__global__ void k {} // error: expected the function's parameters, in '(' and ')', before '{'

__global__ auto k() { return 1; } // error: a __global__ function must have a void return type

__global__ void __launch_bounds__(1.5) k() {} // error: expected an integer, not a value of type 'double'

__global__ void __launch_bounds__(N) k() {} // error: use of undeclared identifier 'N'

__global__ void __launch_bounds__(64) __maxnreg__(32) k() {} // error: 'k' cannot have both __launch_bounds__ and __maxnreg__

__constant__ int c;
__global__ void k() { c = 1; } // error: device code cannot modify the __constant__ variable 'c'

__shared__ __constant__ int x; // error: a variable can be only one of __shared__, __constant__ and __managed__

__device__ void f(__shared__ int *p) {} // error: only a variable can be __shared__, __constant__ or __managed__

struct S {
    __shared__ int x; // error: only a variable can be __shared__, __constant__ or __managed__
};

__device__ __global__ void k() {} // error: a __global__ function cannot also be __host__ or __device__

__constant__ void f() {} // error: only a variable can be __shared__, __constant__ or __managed__

__shared__ int f(); // error: only a variable can be __shared__, __constant__ or __managed__

__device__ int &r; // error: the reference 'r' needs an initializer

__device__ void f() { return 1; } // error: 'f' returns 'void', so it cannot return a value

__device__ int f(int);
__global__ void k() { f(); } // error: too few arguments in the call: expected 1, have 0

__device__ int f(int);
__global__ void k() { f(1, 2); } // error: too many arguments in the call: expected 1, have 2

__global__ void k() { f(1); } // error: use of undeclared identifier 'f'
__device__ int f(int) { return 1; }

__device__ int f(int &);
__global__ void k() { f(1); } // error: cannot bind 'int &' to an rvalue of type 'int'

__device__ int f(int *);
__global__ void k(int a) { f(a); } // error: cannot convert 'int' to 'int *'

__device__ int f(float **);
__global__ void k() {
    float a[2][2];
    f(a); // error: cannot convert 'float[2][2]' to 'float **'
}

__device__ void f();
__global__ void k() { int x = f(); } // error: cannot convert 'void' to 'int'

__device__ void f(long), f(float);
__global__ void k() { f(1); } // error: more than one function 'f' matches the arguments (int)

__global__ void k() {}
__device__ void f() {
    void (*p)() = k;
    p = f2; // error: use of undeclared identifier 'f2'; did you mean 'f'?
}

struct A {
    friend __global__ void k() {} // error: 'k' is __global__, so it cannot be defined as a friend
};

__global__ void k() noexcept {} // error: 'k' is __global__, so it cannot have an exception specification

__global__ void k(std::initializer_list<int>) {} // error: a __global__ function cannot have a parameter of type 'std::initializer_list'

template <class... A, class... B> __global__ void k(A..., B...) {} // error: 'k' is __global__, so it can have only one template parameter pack

__managed__ int &m; // error: the reference 'm' needs an initializer

struct S { virtual ~S(); };
__global__ void k(S *s) { typeid(*s); } // error: typeid is not supported in device code
