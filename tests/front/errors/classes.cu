// RUN: %python %S/../Inputs/expect_errors.py %s

struct S { S inner; }; // error: the field has incomplete type 'S'

struct Unknown;
struct S : Unknown {}; // error: a base class has incomplete type 'Unknown'

typedef int Number;
struct S : Number {}; // error: the base 'int' is not a class

struct B final {};
struct S : B {}; // error: the base 'B' is final

struct B {};
struct S : B, B {}; // error: the base 'B' is named twice

union U {};
struct S : U {}; // error: the base 'U' is a union

struct S { int a; char a; }; // error: redefinition of 'S::a'

struct S { __device__ void f(); __device__ void f(); }; // error: redefinition of 'S::f'

struct S { auto a = 1; }; // error: a field cannot have type 'auto'

struct S { constexpr int a = 1; }; // error: is not static, so it cannot be constexpr

struct S { float a : 3; }; // error: a bit-field cannot have type 'float'

struct S { int a : 0; }; // error: the named bit-field 'a' has zero width

struct S { virtual int a; }; // error: only a function can be virtual

struct S { __device__ virtual S(); }; // error: cannot be virtual

struct S { __device__ static virtual void f(); }; // error: cannot be virtual

struct S { template <class T> __device__ virtual void f(); }; // error: cannot be virtual

struct S { __device__ ~S(int); }; // error: cannot have parameters

struct S { __device__ void ~S(); }; // error: cannot have a return type

struct S { __device__ static S(); }; // error: must be a member function that is not static

struct S { __device__ void f() = 0; }; // error: is not virtual, so it cannot be pure

struct B { __device__ virtual void f(int); };
struct S : B { __device__ void f(long) override; }; // error: is marked 'override', but overrides nothing

struct B { __device__ virtual void f() final; };
struct S : B { __device__ void f(); }; // error: overrides a final function

struct B { __device__ virtual int f(); };
struct S : B { __device__ long f(); }; // error: has another return type

struct B { __device__ virtual void f() = 0; };
struct S { B b; }; // error: a field cannot have the abstract type 'B'

struct S { __device__ void f(int); };
__device__ void S::f(long) {} // error: 'void S::f(long)' matches no declaration in 'S'

struct S { __device__ void f() const; };
__device__ void S::f() {} // error: matches no declaration in 'S'

struct S {};
int S::count = 0; // error: no static member or variable named 'count'

class S { int a; };
__device__ int f(S s) { return s.a; } // error: 'S::a' is a private member of 'S'

struct B { protected: int a; };
__device__ int f(B b) { return b.a; } // error: 'B::a' is a protected member of 'B'

struct B { int a; };
class S : B {};
__device__ int f(S s) { return s.a; } // error: not accessible

class S { typedef int T; };
__device__ void f() { S::T t; } // error: 'S::T' is a private member of 'S'

struct S { int a; __device__ S() : b(1) {} }; // error: use of undeclared identifier 'b'

struct A {};
struct S { using A::A; }; // error: which is not a direct base

friend void f(); // error: 'friend' is allowed only in a class

struct S { friend S::~S() {} }; // error: a friend declaration cannot define a member of a class

struct S : decltype(auto) {}; // error: is not a class

struct S { int a; static constexpr int S::*p = &S::a; static_assert(p != nullptr); }; // error: not a constant expression

struct S { static int *f(); static constexpr int *p = f(); }; // error: not a constant expression
