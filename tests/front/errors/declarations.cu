// RUN: %python %S/../Inputs/expect_errors.py %s

__global__ void k(flaot *p) {} // error: use of undeclared identifier 'flaot'

__global__ void k(int *p) {
    int counter = 0;
    *p = countre; // error: did you mean 'counter'?
}

__global__ void k(int *p) {
    { int a = 1; }
    *p = a; // error: use of undeclared identifier 'a'
}

__global__ void k(int *p) { *p = later(); } // error: 'later'
__device__ int later();

namespace n { __device__ int value; }
__global__ void k(int *p) { *p = n::valeu; } // error: no member named 'valeu' in namespace 'n'; did you mean 'value'?

__global__ void k(int *p) { *p = missing::value; } // error: use of undeclared identifier 'missing'

struct S { static const int a = 1; };
int b = sizeof(S::c); // error: no member named 'c' in 'S'

namespace a { struct T; }
namespace b { struct T; }
using namespace a;
using namespace b;
T *p; // error: reference to 'T' is ambiguous

struct A { typedef int T; };
struct B { typedef char T; };
struct C : A, B { T t; }; // error: reference to 'T' is ambiguous

using namespace nowhere; // error: use of undeclared identifier 'nowhere'

struct S {};
using namespace S; // error: 'S' is not a namespace

namespace n {}
using n::thing; // error: no member named 'thing' in namespace 'n'

typedef int Number;
Number::type x; // error: 'int' cannot stand before '::'

int object;
object other; // error: 'object' is not a type

__global__ void k() {
    int a;
    float a; // error: redefinition of 'a'
}

__global__ void k(int n) { int n; } // error: redefinition of 'n'

__global__ void k(int n, int n) {} // error: redefinition of 'n'

__device__ int f() { return 1; }
__device__ int f() { return 2; } // error: redefinition of 'f'

__device__ int f();
__device__ float f(); // error: differ only in their return type

__device__ int v = 1;
__device__ int v = 2; // error: redefinition of 'v'

extern __device__ int v;
__device__ float v; // error: redeclared with type 'float'

__device__ int v;
__device__ void v(); // error: redefinition of 'v' as a different kind of thing

struct S {};
struct S {}; // error: redefinition of 'S'

typedef int T;
typedef char T; // error: 'T' is redefined as 'char', but it is 'int'

enum E { a, a }; // error: redefinition of the enumerator 'a'

enum E { a };
enum F { a }; // error: redefinition of

enum E : float { a }; // error: the underlying type of an enumeration cannot be 'float'

enum E : unsigned char { a = 255, b }; // error: the value of 'b' does not fit

enum Unknown e; // error: use of undeclared identifier 'Unknown'

__device__ int n;
enum E { a = n }; // error: not a constant

__device__ f(int a) { return a; } // error: the function 'f' needs a return type

__device__ long char c; // error: these type specifiers cannot be combined

__device__ unsigned float x; // error: these type specifiers cannot be combined

static extern int x; // error: only one of 'static', 'extern'

__device__ void nothing; // error: cannot have type 'void'

__device__ void f(int a, void b); // error: a parameter cannot have type 'void'

__device__ void f(int &*p); // error: cannot form a pointer to 'int &'

__device__ void f(void &r); // error: cannot form a reference to 'void'

__device__ void f(int &r[2]); // error: cannot form an array of 'int &'

__device__ void f(int a[][]); // error: cannot form an array of 'int[]'

typedef int Row[2];
__device__ Row f(); // error: a function cannot return 'int[2]'

__device__ int a[-1]; // error: array size is negative

__global__ void k(int n) { int a[n]; } // error: array size is not a constant

__device__ int a[1.5]; // error: double

__device__ int f(int a = 1, int b); // error: a parameter after one with a default argument needs one too

__device__ int f() -> int; // error: must begin with 'auto'

__device__ int f() const; // error: has no 'this' to qualify

struct alignas(3) S {}; // error: the alignment 3 is not a power of 2

static_assert(sizeof(int) == 2, "int is wide"); // error: static assertion failed: int is wide

using T = auto; // error: 'T' cannot stand for 'auto'

__device__ int operator+(int, int); // error: must have a parameter of class or enumeration type

struct S {};
__device__ S operator/(S); // error: has the wrong number of parameters

struct S {};
__device__ S &operator=(S &, S); // error: must be a member function
