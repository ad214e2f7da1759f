// Mistakes in the use of classes, namespaces, templates and constants.
// RUN: %python %S/../Inputs/expect_errors.py %s -default-device

class S {
    int x;
};
int f(S s) { return s.x; } // error: 'S::x' is a private member of 'S'

class S {
    S() {}
};
void f() { S s; } // error: 'S::S' is a private member of 'S'

struct S {
    S(int);
};
void f() { S s; } // error: no constructor of 'S' matches the arguments ()

struct S {
    S(int);
};
void f() { S s[2]; } // error: no constructor of 'S' matches the arguments ()

struct S {
    S(int);
};
struct D : S {
    D() {} // error: no constructor of 'S' matches the arguments ()
};

struct S {
    explicit S(int);
};
void f() { S s = 1; } // error: cannot convert 'int' to 'S'

struct S {
    int x;
    void f() const { x = 1; } // error: cannot modify 'x', whose type here is 'const int'
};

struct S {
    void f();
};
void g(const S &s) { s.f(); } // error: the member function 'f' is not const, but its object has type 'const S'

struct S {
    int x;
    static int f() { return x; } // error: the field 'S::x' needs an object
};

struct S {
    void f();
};
void g() { S::f(); } // error: the member function 'S::f' needs an object

struct S {
    void f();
};
void g(S s) { s.f; } // error: the member function 'f' must be called

struct S {
    int f();
};
int g(S s) { return s.f + 1; } // error: the member function 'f' must be called

struct S {
    int x;
};
int g(S s) { return s.x(); } // error: a value of type 'int' cannot be called

struct S {
    void f();
};
void S::g() {} // error: 'void S::g()' matches no declaration in 'S'

struct S {
    void f() const;
};
void S::f() {} // error: 'void S::f()' matches no declaration in 'S'

struct S {
    void f();
};
int S::f() {} // error: functions that differ only in their return type cannot be overloaded

struct S {
    void f();
};
void S : f() {} // error: a member's name follows its class's after '::', not ':'

struct S {
    int x;
};
void g() {
    S s();
    s.x = 1; // error: 's' is a function, and has no member 'x'
}

struct S {
    const int x;
    S() {} // error: the constructor must initialize 'S::x', of type 'const int'
};

struct S {
    int &x;
    S() {} // error: the constructor must initialize 'S::x', of type 'int &'
};

struct S {
    int x;
    S() : y(1) {} // error: use of undeclared identifier 'y'
};

struct S {
    int x;
    S() : x(1), x(2) {} // error: this member or base is initialized twice
};

struct S {
    static int x;
    S() : x(1) {} // error: a constructor cannot initialize a static member
};

struct S {
    virtual void f() = 0;
};
void g() { S s; } // error: 'S' is abstract, so there can be no object of it

struct S {
    virtual void f() = 0;
};
void g(S s) {} // error: the parameter cannot have the abstract type 'S'; use a pointer or a reference

struct S {
    virtual void f() = 0;
};
S g() {} // error: the function's result cannot have the abstract type 'S'; use a pointer or a reference

struct S {
    S(const S &) = delete;
};
void g(S &a) { S b = a; } // error: 'S::S(const S &)' is deleted

struct S {
  private:
    void f();
    public; // error: expected ':' after 'public'
};

class D : public B {}; // error: use of undeclared identifier 'B'

struct B {};
class D : B {};
B *f(D *d) { return d; } // error: 'B' is an inaccessible base of 'D'

struct B {};
struct D : B {};
D *f(B *d) { return d; } // error: cannot convert 'B *' to 'D *'

struct A {
    int x;
};
struct B {
    int x;
};
struct D : A, B {};
int f(D d) { return d.x; } // error: reference to 'x' is ambiguous

struct S;
int f(S *s) { return s->x; } // error: the object has incomplete type 'S'

struct S;
int n = sizeof(S); // error: the operand of 'sizeof' has incomplete type 'S'

struct S {};
struct S {}; // error: redefinition of 'S'

struct S {
    int x(5); // error: a member's initializer takes '=' or braces, not parentheses
};

struct S {
    int a[] = {1, 2}; // error: 'S::a' needs a length: a field's does not come from its initializer
};

struct S {
    int n;
    int a[n]; // error: the field 'S::n' needs an object
};

struct S {
    ~S(int); // error: 'S::~S' cannot have parameters
};

struct S {
    void S(); // error: 'S::S' has the name of its class, so it is a constructor and cannot have a return type
};

struct S {
    S operator+(S, S); // error: 'S::operator+' has the wrong number of parameters
};

union U {
    int a = 1;
    int b = 2; // error: 'U::b' cannot have an initializer, since another member of the union has one
};

union U {
    int a;
    int b;
    U() : a(1), b(2) {} // error: only one member of a union can be initialized
};

enum E { a, b; }; // error: expected ',' or '}' before ';'

enum E { a = 1.5 }; // error: expected an integer, not a value of type 'double'

enum E : float { a }; // error: the underlying type of an enumeration cannot be 'float'

enum E : char { a = 300 }; // error: narrowing conversion from 'int' to 'char'

enum E { a };
enum F { a }; // error: redefinition of 'a'

namespace n {
int x;
}
int y = x; // error: use of undeclared identifier 'x'; did you mean 'n::x'?

namespace n {}
int y = n.x; // error: 'n' is a namespace, not a value

using namespace m; // error: use of undeclared identifier 'm'

using std; // error: expected '::' or '=' before ';'

namespace a {
int x;
}
namespace b {
int x;
}
using namespace a;
using namespace b;
int f() { return x; } // error: reference to 'x' is ambiguous

typedef int T;
T::x y; // error: 'int' cannot stand before '::', since it has no members

template <class T> T f(T, T);
int g() { return f(1, 2.0); } // error: no function 'f' matches the arguments (int, double)

template <class T> T f();
int g() { return f(); } // error: no function 'f' matches the arguments ()

template <int N> int f();
int g(int n) { return f<n>(); } // error: no function 'f' matches the arguments ()

template <int N> int f();
int g() { return f<int>(); } // error: no function 'f' matches the arguments ()

template <class T> struct S {};
S s; // error: no deduction guide of 'S' matches the arguments ()

template <class T> struct S {};
S<1> s; // error: the template argument '1' must be a type

template <class T> struct S {};
S < int s; // error: expected '>' before 's'

template <class T> struct S { void f(); };
void S::f() {} // error: the template 'S' needs arguments before '::'

template <class T> struct S { void f(); };
template <class T> void S::f() {} // error: the template 'S' needs arguments before '::'

template <class T> struct S { void f(); };
void S<T>::f() {} // error: use of undeclared identifier 'T'

template <class T, U> void f(T); // error: use of undeclared identifier 'U'

template(class T) void f(T); // error: expected '<' before '('

template <class T> struct S {};
template <class T = int> struct S<T *> {}; // error: a partial specialization cannot have default template arguments

template <class... T> void f(T t) {} // error: the declaration has a parameter pack that is not expanded

template <int N> struct F { static const int v = F<N - 1>::v; }; // error: templates are instantiated more than 2048 levels deep; --ftemplate-depth raises the limit
int x = F<1>::v;

template <class T> struct S { static_assert(sizeof(T) == 4, "four"); }; // error: static assertion failed: four
S<char> s;

constexpr int f(int x) { return 1 / x; }
constexpr int y = f(0); // error: the initializer of the constexpr variable is not a constant expression

int f();
constexpr int y = f(); // error: the initializer of the constexpr variable is not a constant expression

constexpr int y; // error: the constant 'y' needs an initializer

constexpr int f() {
    static int x; // error: 'x' cannot be static in a constexpr function
    return 1;
}

constexpr int a[2] = {};
constexpr int y = a[2]; // error: the initializer of the constexpr variable is not a constant expression

int f(int a = 1, int b); // error: a parameter after one with a default argument needs one too

int f() { return 1; }
int f() { return 2; } // error: redefinition of 'f'

int f();
float f(); // error: functions that differ only in their return type cannot be overloaded

int x;
float x; // error: 'x' is redeclared with type 'float', but it has type 'int'

int f(void x); // error: a parameter cannot have type 'void'

int f()[3]; // error: expected ';' before '['

int &a[3]; // error: cannot form an array of 'int &'

int &*p; // error: cannot form a pointer to 'int &'

inline int f() { inline int x; } // error: 'x' is local, so it cannot be inline

void f(static int x); // error: a parameter cannot be static, extern, inline or constexpr

auto f();
int g() { return f(); } // error: 'f' is used before its return type is deduced
