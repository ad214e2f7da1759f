// Mistakes in the body of a kernel.
// RUN: %python %S/../Inputs/expect_errors.py %s

__global__ void k(int *p, float *f, int n) {
    int i = threadIdx.X; // error: no member named 'X' in 'uint3'; did you mean 'x'?
}

__global__ void k(int *p, float *f, int n) {
    int i = threadidx.x; // error: use of undeclared identifier 'threadidx'; did you mean 'threadIdx'?
}

__global__ void k(int *p, float *f, int n) {
    int i = threadIdx.x + blockIdx.x * blockDim; // error: no operator function 'operator*' matches the arguments (const unsigned int, const dim3)
}

__global__ void k(int *p, float *f, int n) {
    __syncthread(); // error: use of undeclared identifier '__syncthread'; did you mean '__syncthreads'?
}

__global__ void k(int *p, float *f, int n) {
    syncthreads(); // error: use of undeclared identifier 'syncthreads'; did you mean '__syncthreads'?
}

__global__ void k(int *p, float *f, int n) {
    threadIdx.x = 1; // error: cannot modify 'x', whose type here is 'const unsigned int'
}

__global__ void k(int *p, float *f, int n) {
    __shared__ float s[n]; // error: array size is not a constant expression
}

__global__ void k(int *p, float *f, int n) {
    __shared__ int s = 0; // error: the __shared__ variable 's' cannot have an initializer
}

__global__ void k(int *p, float *f, int n) {
    extern __shared__ float s[];
    extern __shared__ int s[]; // error: redefinition of 's'
}

__global__ void k(int *p, float *f, int n) {
    __shared__ s[32]; // error: use of undeclared identifier 's'
}

__global__ void k(int *p, float *f, int n) {
    atomicAdd(*p, 1); // error: no function 'atomicAdd' matches the arguments (int, int)
}

__global__ void k(int *p, float *f, int n) {
    atomicAdd(p, f); // error: no function 'atomicAdd' matches the arguments (int *, float *)
}

__global__ void k(int *p, float *f, int n) {
    atomicMax(f, 1.f); // error: no function 'atomicMax' matches the arguments (float *, float)
}

__global__ void k(int *p, float *f, int n) {
    atomicCAS(p, 1); // error: no function 'atomicCAS' matches the arguments (int *, int)
}

__global__ void k(int *p, float *f, int n) {
    return 1; // error: 'k' returns 'void', so it cannot return a value
}

__global__ void k(int *p, float *f, int n) {
    float4 v = {1, 2, 3, 4};
    v = v + v; // error: no operator function 'operator+' matches the arguments (float4, float4)
}

__global__ void k(int *p, float *f, int n) {
    float3 v = make_float3(1, 2); // error: too few arguments in the call: expected 3, have 2
}

__global__ void k(int *p, float *f, int n) {
    float2 v;
    v.z = 1; // error: no member named 'z' in 'float2'
}

__global__ void k(int *p, float *f, int n) {
    float4 v(1, 2, 3, 4); // error: no constructor of 'float4' matches the arguments (int, int, int, int)
}

__global__ void k(int *p, float *f, int n) {
    float x = f[1.5]; // error: a subscript must be an integer, not 'double'
}

__global__ void k(int *p, float *f, int n) {
    float x = f[0] % 2; // error: '%' cannot take operands of types 'float' and 'int'
}

__global__ void k(int *p, float *f, int n) {
    float x = f[0] << 2; // error: '<<' cannot take operands of types 'float' and 'int'
}

__global__ void k(int *p, float *f, int n) {
    float x = f[0] ^ 2; // error: '^' cannot take operands of types 'float' and 'int'
}

__global__ void k(int *p, float *f, int n) {
    int *q = f; // error: cannot convert 'float *' to 'int *'
}

__global__ void k(int *p, float *f, int n) {
    int *q = malloc(4); // error: cannot convert 'void *' to 'int *'
}

__global__ void k(int *p, float *f, int n) {
    p[1][2] = 0; // error: a value of type 'int' cannot be subscripted
}

__global__ void k(int *p, float *f, int n) {
    p.x = 1; // error: 'int *' is a pointer: use '->' to reach 'x'
}

__global__ void k(int *p, float *f, int n) {
    n->x = 1; // error: '->' needs a pointer, not a value of type 'int'
}

__global__ void k(int *p, float *f, int n) {
    *n = 1; // error: unary '*' cannot take an operand of type 'int'
}

__global__ void k(int *p, float *f, int n) {
    n(1); // error: a value of type 'int' cannot be called
}

__global__ void k(int *p, float *f, int n) {
    int a[3] = {1, 2, 3, 4}; // error: too many initializers for 'int[3]'
}

__global__ void k(int *p, float *f, int n) {
    int a[3], b[3];
    a = b; // error: 'int[3]' cannot be assigned to
}

__global__ void k(int *p, float *f, int n) {
    int a[]; // error: the variable has incomplete type 'int[]'
}

__global__ void k(int *p, float *f, int n) {
    int a[-1]; // error: array size is negative
}

__global__ void k(int *p, float *f, int n) {
    int a[2][] = {{1}, {2}}; // error: cannot form an array of 'int[]'
}

__global__ void k(int *p, float *f, int n) {
    char s[2] = "abc"; // error: the string is too long for 'char[2]'
}

__global__ void k(int *p, float *f, int n) {
    const int c = 1;
    c++; // error: cannot modify 'c', whose type here is 'const int'
}

__global__ void k(int *p, float *f, int n) {
    const int c; // error: the constant 'c' needs an initializer
}

__global__ void k(int *p, float *f, int n) {
    int &r; // error: the reference 'r' needs an initializer
}

__global__ void k(int *p, float *f, int n) {
    int &r = 1; // error: cannot bind 'int &' to an rvalue of type 'int'
}

__global__ void k(int *p, float *f, int n) {
    1 = n; // error: the expression is not an lvalue, and cannot be modified
}

__global__ void k(int *p, float *f, int n) {
    n + 1 = 2; // error: the expression is not an lvalue, and cannot be modified
}

__global__ void k(int *p, float *f, int n) {
    &1; // error: cannot take the address of an rvalue of type 'int'
}

__global__ void k(int *p, float *f, int n) {
if(n=1 {} // error: expected ')' before '{'
}

__global__ void k(int *p, float *f, int n) {
    if n // error: expected '(' before 'n'
        > 1 {}
}

__global__ void k(int *p, float *f, int n) {
    for (int i = 0, i < n, i++) {} // error: the three parts of a 'for' are separated by ';'
}

__global__ void k(int *p, float *f, int n) {
    for (int i = 0; i < n; i++) {}
    p[i] = 1; // error: use of undeclared identifier 'i'
}

__global__ void k(int *p, float *f, int n) {
    for (i = 0; i < n; i++) {} // error: use of undeclared identifier 'i'
}

__global__ void k(int *p, float *f, int n) {
    for (int i = 0; i < n; i++;) {} // error: expected ')' before ';'
}

__global__ void k(int *p, float *f, int n) {
    do { } while (n) } // error: expected ';' after ')'

__global__ void k(int *p, float *f, int n) {
    else {} // error: this 'else' belongs to no 'if'
}

__global__ void k(int *p, float *f, int n) {
    if (n)
        ;
    {}
    else {} // error: this 'else' belongs to no 'if'
}

__global__ void k(int *p, float *f, int n) {
    break; // error: 'break' is not inside a loop or a switch
}

__global__ void k(int *p, float *f, int n) {
    continue; // error: 'continue' is not inside a loop
}

__global__ void k(int *p, float *f, int n) {
case 1:; // error: 'case' is not inside a switch
}

__global__ void k(int *p, float *f, int n) {
    switch (n) {
    case 1:
    case 1:; // error: the switch already has a case for 1
    }
}

__global__ void k(int *p, float *f, int n) {
    switch (n) { case n:; } // error: the value of 'case' is not a constant expression
}

__global__ void k(int *p, float *f, int n) {
    switch (f[0]) {} // error: expected an integer or an enumeration, not a value of type 'float'
}

__global__ void k(int *p, float *f, int n) {
    switch (n) {
    default:
    default:; // error: the switch already has a 'default'
    }
}

__global__ void k(int *p, float *f, int n) {
    goto out; // error: the label 'out' is not defined
}

__global__ void k(int *p, float *f, int n) {
a:
a:; // error: the label 'a' is already defined
}

__global__ void k(int *p, float *f, int n) {
    int n; // error: redefinition of 'n'
}

__global__ void k(int *p, float *f, int n) {
    int x;
    float x; // error: redefinition of 'x'
}

__global__ void k(int *p, float *f, int n) {
    int 2x; // error: expected a name before '2x'
}

__global__ void k(int *p, float *f, int n) {
    int class = 1; // error: expected a name, but 'class' is a keyword
}

__global__ void k(int *p, float *f, int n) {
    int x = 1 int y = 2; // error: expected ';' before 'int'
}

__global__ void k(int *p, float *f, int n) {
int x=(1+2; // error: expected ')' before ';'
}

__global__ void k(int *p, float *f, int n) {
int x=1+2); // error: expected ';' before ')'
}

__global__ void k(int *p, float *f, int n) {
int x=p[1; // error: expected ']' before ';'
}

__global__ void k(int *p, float *f, int n) {
    int x = ; // error: expected an expression before ';'
}

__global__ void k(int *p, float *f, int n) {
    int x = 1 + ; // error: expected an expression before ';'
}

__global__ void k(int *p, float *f, int n) {
    int x = n ? 1; // error: expected ':' before ';'
}

__global__ void k(int *p, float *f, int n) {
    int x = 09; // error: invalid digit in '09'
}

__global__ void k(int *p, float *f, int n) {
    float x = 1.0.0; // error: invalid suffix in '1.0.0'
}

__global__ void k(int *p, float *f, int n) {
    float x = 1f; // error: the suffix 'f' needs a decimal point: write 1.0f
}

__global__ void k(int *p, float *f, int n) {
    int x = 0x; // error: invalid suffix on a literal: no 'operator""x' is declared
}

__global__ void k(int *p, float *f, int n) {
    char c =''; // error: empty character literal
}

__global__ void k(int *p, float *f, int n) {
    printf("%d" n); // error: expected ')' before 'n'
}

__global__ void k(int *p, float *f, int n) {
    printf(n); // error: cannot convert 'int' to 'const char *'
}

__global__ void k(int *p, float *f, int n) {
    auto x; // error: 'auto' needs an initializer to deduce the type from
}

__global__ void k(int *p, float *f, int n) {
    auto x = 1, y = 2.0; // error: 'auto' is 'double' for 'y', but 'int' earlier in the declaration
}

__global__ void k(int *p, float *f, int n) {
    void v; // error: the variable 'v' cannot have type 'void'
}

__global__ void k(int *p, float *f, int n) {
    unsigned float x; // error: these type specifiers cannot be combined
}

__global__ void k(int *p, float *f, int n) {
    long long long x; // error: these type specifiers cannot be combined
}

__global__ void k(int *p, float *f, int n) {
    std::cout << 1; // error: no member named 'cout' in namespace 'std'
}

__global__ void k(int *p, float *f, int n) {
    std::vector<int> v; // error: no member named 'vector' in namespace 'std'
}

__global__ void k(int *p, float *f, int n) {
    uint32_t x; // error: use of undeclared identifier 'uint32_t'; did you forget to include <cuda/std/cstdint>?
}

__global__ void k(int *p, float *f, int n) {
    half h; // error: use of undeclared identifier 'half'; did you forget to include <cuda_fp16.h>?
}

__global__ void k(int *p, float *f, int n) {
    string s; // error: use of undeclared identifier 'string'
}

__global__ void k(int *p, float *f, int n) {
    float x = M_PI; // error: use of undeclared identifier 'M_PI'
}

__global__ void k(int *p, float *f, int n) {
    float x = sqrt(p); // error: no function 'sqrt' matches the arguments (int *)
}

__global__ void k(int *p, float *f, int n) {
    float x = max(1, 2, 3, 4); // error: no function 'max' matches the arguments (int, int, int, int)
}

__global__ void k(int *p, float *f, int n) {
    float x = powf(1); // error: too few arguments in the call: expected 2, have 1
}

__global__ void k(int *p, float *f, int n) {
    float x = (float)p; // error: a cast cannot convert 'int *' to 'float'
}

__global__ void k(int *p, float *f, int n) {
    int x = static_cast<int>(p); // error: static_cast cannot convert 'int *' to 'int'
}

__global__ void k(int *p, float *f, int n) {
    int *q = static_cast<int *>(f); // error: static_cast cannot convert 'float *' to 'int *'
}

__global__ void k(int *p, float *f, int n) {
    int x = static_cast<int> n; // error: expected '(' before 'n'
}

__global__ void k(int *p, float *f, int n) {
    int x = reinterpret_cast<int>(f[0]); // error: reinterpret_cast cannot convert 'float' to 'int'
}

__global__ void k(int *p, float *f, int n) {
    const int *c = p;
    int *q = c; // error: cannot convert 'const int *' to 'int *'
}

__global__ void k(int *p, float *f, int n) {
    const int *c = p;
    *c = 1; // error: cannot modify a value of type 'const int'
}

__global__ void k(int *p, float *f, int n) {
    p + p; // error: '+' cannot take operands of types 'int *' and 'int *'
}

__global__ void k(int *p, float *f, int n) {
    p - f; // error: '-' cannot take operands of types 'int *' and 'float *'
}

__global__ void k(int *p, float *f, int n) {
    p == f; // error: '==' cannot take operands of types 'int *' and 'float *'
}

__global__ void k(int *p, float *f, int n) {
    p * 2; // error: '*' cannot take operands of types 'int *' and 'int'
}

__global__ void k(int *p, float *f, int n) {
    void *v = p;
    *v; // error: unary '*' cannot take an operand of type 'void *'
}

__global__ void k(int *p, float *f, int n) {
    void *v = p;
    v[1]; // error: a value of type 'void *' cannot be subscripted
}

__global__ void k(int *p, float *f, int n) {
    delete n; // error: expected a pointer, not a value of type 'int'
}

__global__ void k(int *p, float *f, int n) {
    sizeof(void()); // error: the operand of 'sizeof' cannot be a function
}

__global__ void k(int *p, float *f, int n) {
    int x = sizeof int; // error: expected an expression, but 'int' is a type
}

__global__ void k(int *p, float *f, int n) {
    static_assert(n > 0); // error: the condition is not a constant expression
}

__global__ void k(int *p, float *f, int n) {
    constexpr int c = n; // error: the initializer of the constexpr variable is not a constant expression
}

__global__ void k(int *p, float *f, int n) {
    __shfl_down(n, 1); // error: '__shfl_down' does not exist for sm_70 and later; use '__shfl_down_sync', which takes a mask
}

__global__ void k(int *p, float *f, int n) {
    __shfl_down_sync(n, 1); // error: no function '__shfl_down_sync' matches the arguments (int, int)
}

__global__ void k(int *p, float *f, int n) {
    __ballot_sync(n); // error: too few arguments in the call: expected 2, have 1
}

__global__ void k(int *p, float *f, int n) {
    asm("mov.b32 %0,1;" : "r"(n)); // error: in 'asm', the constraint of an output, and only that, starts with '=' or '+'
}

__global__ void k(int *p, float *f, int n) {
    asm("mov.b32 %0,1;" : "=r"(1)); // error: an output of 'asm' must be a modifiable lvalue
}

__global__ void k(int *p, float *f, int n) {
    [=]() { n = 1; }(); // error: cannot modify what the lambda captured by copy; capture it by reference, or add 'mutable'
}

__global__ void k(int *p, float *f, int n) {
    [x]() {}(); // error: use of undeclared identifier 'x'
}

__global__ void k(int *p, float *f, int n) {
    auto l = [](int a) {
        if (a) return 1;
        return 1.0; // error: this return deduces 'double', but an earlier one deduced 'int'
    };
}

__global__ void k(int *p, float *f, int n) {
    this->x = 1; // error: 'this' can be used only in a non-static member function
}

__global__ void k(int *p, float *f, int n) {
    for (int x : p) {} // error: a value of type 'int *' is not a range: it has no 'begin'
}

__global__ void k(int *p, float *f, int n) {
    auto [a, b] = n; // error: names cannot be bound to the parts of 'int'
}

__global__ void k(int *p, float *f, int n) {
    void g() {} // error: a function cannot be defined inside another; is a '}' missing?
}

__global__ void k(int *p, float *f, int n) {
    __global__ int x; // error: only a function can be __global__
}

__global__ void k(int *p, float *f, int n) {
    __constant__ int c[3]; // error: an automatic variable cannot be __constant__
}

__global__ void k(int *p, float *f, int n) {
    __device__ int c; // error: an automatic variable cannot be __device__
}

__global__ void k(int *p, float *f, int n) {
    k < <<1, 1>>(p, f, n); // error: expected an expression before '<<'
}

__global__ void k(int *p, float *f, int n) {
    k<<<1>>>(p, f, n); // error: a launch from device code needs separate compilation (-rdc=true)
}

__global__ void k(int *p, float *f, int n) {
    n = n * *2; // error: unary '*' cannot take an operand of type 'int'
}

__global__ void k(int *p, float *f, int n) {
    if (n == = 1) {} // error: expected an expression before '='
}

__global__ void k(int *p, float *f, int n) {
    if (n = < 1) {} // error: expected an expression before '<'
}

__global__ void k(int *p, float *f, int n) {
    n + - = 1; // error: expected an expression before '='
}

__global__ void k(int *p, float *f, int n) {
    int[3] a; // error: an array's brackets come after its name, not after its type
}

__global__ void k(int *p, float *f, int n) {
    p[1, 2];
    int a[2, 3] = 1; // error: expected ']' before ','
}

__global__ void k(int *p, float *f, int n) {
    new int[]; // error: needs a length or an initializer
}

__global__ void k(int *p, float *f, int n) {
    struct S {
        int x;
    } s;
    s.y = 1; // error: no member named 'y' in 'S'
}

__global__ void k(int *p, float *f, int n) {
    struct S {
        int x;
    } s;
    s->x = 1; // error: 'S' is not a pointer: use '.' to reach its members
}

__global__ void k(int *p, float *f, int n) {
    struct S {
        int x;
    } * s;
    s.x = 1; // error: 'S *' is a pointer: use '->' to reach 'x'
}

__global__ void k(int *p, float *f, int n) {
    struct S {
        int x;
    } s, t;
    s == t; // error: no operator function 'operator==' matches the arguments (S, S)
}

__global__ void k(int *p, float *f, int n) {
    struct S {
        int x;
    } s;
    if (s) {} // error: cannot convert 'S' to 'bool'
}

__global__ void k(int *p, float *f, int n) {
    struct S {
        int x;
    } s = {1, 2}; // error: too many initializers for 'S'
}

__global__ void k(int *p, float *f, int n) {
    struct S {
        int x, y;
    } s = {.y = 1, .z = 2}; // error: 'S' has no field 'z'
}

__global__ void k(int *p, float *f, int n) {
    enum E { a };
    E e = 1; // error: cannot convert 'int' to 'E'
}

__global__ void k(int *p, float *f, int n) {
    enum class E { a };
    int e = E::a; // error: cannot convert 'E' to 'int'
}

__global__ void k(int *p, float *f, int n) {
    enum class E { a };
    E e = a; // error: use of undeclared identifier 'a'; did you mean 'E::a'?
}

__global__ void k(int *p, float *f, int n) {
    enum E { a };
    E e = a;
    e++; // error: '++' cannot take an operand of type 'E'
}

__global__ void k(int *p, float *f, int n) {
    shared float s[3]; // error: use of undeclared identifier 'shared'; did you mean '__shared__'?
}

__global__ void k() { sizeof(({ inside: 1; })); goto inside; } // error: the jump leads into

__global__ void k(int n) { if (n) goto inside; if constexpr (false) { inside: n++; } } // error: the jump leads into

__global__ void k(int n) { if constexpr (true) goto other; else { other: n++; } } // error: the jump leads into

__global__ void k(int n) { switch (n) { default: n += ({ case 0: 1; }); } } // error: the jump leads into
