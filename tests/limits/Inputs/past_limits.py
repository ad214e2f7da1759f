"""Compiles sources that each pass one of the stated limits, in 1 GB of address space, and checks the message."""

import resource
import subprocess
import sys

DEEP = 1_000_000
BRACKETS = "brackets are nested deeper than the limit of 32768"
EXPANSION = "macro expansion is over the limit of 16777216 tokens"
INSTANTIATIONS = "templates are instantiated more than"
NESTING = "nested too deeply"


def kernel(body: str) -> str:
    return f"__global__ void k(int *p) {{ {body} }}"


def doubling(first: str) -> str:
    return f"#define M0 {first}\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(60)) + "M60"


def classes(step: str) -> str:
    return "struct A0 { int x; };\n" + "".join(step.format(last=i, next=i + 1) for i in range(60))


def constant(function: str) -> str:
    return f"constexpr long f(int n) {{ {function} }}\nconstexpr long x = f(60);"


CASES = [
    ("#include __FILE__", "#include is nested deeper than the limit of 200"),
    ("#if __INCLUDE_LEVEL__ < 60\n#include __FILE__\n#include __FILE__\n#endif", "than the limit of 262144"),
    ('#include "/dev/zero"', "cannot read '/dev/zero': it is over the limit of 256 MiB"),
    ("#define F(x) x\n" + "F(" * 1100 + ")" * 1100, "macro calls are nested deeper than the limit of 1024"),
    ("#if " + "(" * 1100, "nested deeper than the limit of 1024"),
    ("#define F(x) x\n" + "F(" * 100_000 + ")" * 100_000, EXPANSION),
    (doubling("x"), EXPANSION),
    (doubling(""), EXPANSION),
    ("#define S(x) #x #x\n#define T(x) S(x)\n" + "T(" * 60 + "a" + ")" * 60, EXPANSION),
    ("#define P(x) x##x\n#define T(x) P(x)\n" + "T(" * 60 + "a" + ")" * 60, EXPANSION),
    ("#define A" + " x" * 10_000 + "\n" + "A " * 10_000, "the program is over the limit of 33554432 tokens"),
    (kernel("*p = " + "(" * DEEP + "1" + ")" * DEEP + ";"), BRACKETS),
    (kernel("*p = " + "p[" * DEEP + "0" + "]" * DEEP + ";"), BRACKETS),
    ("struct a { struct b {" * 100_000 + "};" * 200_000, BRACKETS),
    (kernel("*p = " + "~" * DEEP + "1;"), NESTING),
    ("template <class> struct A;\n" + "A<" * DEEP + "int" + ">" * DEEP + " *x;", NESTING),
    ("template <int N> struct A : A<N + 1> {};\n__device__ A<0> a;", INSTANTIATIONS),
    ("template <class T> struct A : A<A<T>>, A<T *> {};\n__device__ A<int> a;", INSTANTIATIONS),
    (
        "struct S {};\ntemplate <class T> auto g(S s, T t) -> decltype(g(s, &t));\nusing T = decltype(g(S(), 0));",
        INSTANTIATIONS,
    ),
    ("template <int N> __device__ int f() { return f<N + 1>(); }\n" + kernel("*p = f<0>();"), INSTANTIATIONS),
    ("template <class... T> struct G : G<T..., T...> {};\n__device__ G<int> g;", "over the limit of 1048576"),
    (classes("struct A{next} {{ A{last} a, b; }};") + kernel("*p = sizeof(A60);"), "the class is too large"),
    (classes("struct B{last} : A{last} {{}}; struct A{next} : A{last}, B{last} {{}};"), "over the limit of 16384"),
    ("template <class T, T...> struct S;\n__make_integer_seq<S, long, 1L << 31> *s;", "at most 1048576 elements"),
    (constant("for (;;) n ^= 1;"), "steps"),
    (constant("return n ? f(n - 1) + f(n - 1) : 1;"), "steps"),
    (constant("return f(n + 1);"), "2048"),
    (constant("int a[1L << 34] = {}; return a[n];"), "over the limit of 256 MiB"),
]


def main() -> int:
    path = sys.argv[1]
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    faults = 0
    for source, message in CASES:
        with open(path, "w") as file:
            print(source, file=file)
        done = subprocess.run(
            ["briskcc", "-ptx", path, "-o", "-"], capture_output=True, timeout=300, text=True, check=False
        )
        if done.returncode != 1 or done.stdout or message not in done.stderr:
            print(f"{source[:70]!r}: expected {message!r}, got status {done.returncode} and\n{done.stderr[:900]}")
            faults += 1
    return faults


sys.exit(main())
