// The corners of macro expansion, against gcc.
// RUN: %python %S/Inputs/compare.py g++ %s | FileCheck %s
// CHECK: tokens are equal
#define TEXT(...) #__VA_ARGS__
#define SHOW(...) TEXT(__VA_ARGS__)
#define EMPTY
#define SAME(x) x
#define JOIN(a, b) a##b
#define JOIN3(a, b, c) a ## b ## c

// Recursion, and names that can never expand again.
#define self self + 1
#define ping pong
#define pong ping
#define again(x) x again
#define left(a) a * right
#define right(a) left(a)
self SAME(self) ping pong again(1)(2) left(2)(9) SAME(SAME)(1) SAME(SAME(SAME(3))) JOIN(se, lf) JOIN(self, )
#define DEFER(f) f EMPTY
#define LATER() done
DEFER(LATER)() SAME(DEFER(LATER)()) LATER
/* between */ () LATER
#define OPEN SAME(
OPEN 4) SAME
#undef OPEN
(5)

// Spaces, as # sees them.
#define BRACKETS(x) [ x]
#define TIGHT(x, y) (x y)x
SHOW(  a   +b /* c */ d
       e) SHOW(BRACKETS()) SHOW(BRACKETS( 1 )) SHOW(a EMPTY+ EMPTY) SHOW(TIGHT(,)) SHOW(TIGHT(1,)) SHOW(TIGHT(, 2))
SHOW("a\n\"" '\'' \n L"\\") SHOW() SHOW(,) SHOW(x JOIN(,y) JOIN(z,)w) SHOW(-SAME(-)SAME( -)) SHOW(<: %> and)

// Pasting.
JOIN(1, e) JOIN(1e, +) JOIN(., 5) JOIN(<, <=) JOIN(L, "x") JOIN(,) JOIN3(,,) JOIN3(a,,c) JOIN3(,b,) JOIN(a b, c d)
JOIN(SA, ME)(6) JOIN(EMPTY, 1) JOIN("a", _suffix) +EMPTY+ SAME(-)- SAME(a)b SAME(1).e
#define HASHES # ## #
SHOW(x HASHES y)

// Variable arguments.
#define COMMA(format, ...) f(format, ## __VA_ARGS__)
#define ONLY(...) f(0, ##__VA_ARGS__)
#define NAMED(first, rest...) first: rest
#define OPTION(x, ...) g(x __VA_OPT__(, (__VA_ARGS__)))
#define GLUED(x, ...) x ## __VA_OPT__(a x b) ## x
#define LOOSE(x, ...) __VA_OPT__(a x ## x) ## b
#define QUOTED(x, ...) #__VA_OPT__(x ## x  x)
COMMA(1) COMMA(1,) COMMA(1, 2, 3) ONLY() ONLY(EMPTY) NAMED(1) NAMED(1, (2, 3), 4) SHOW(COMMA(1,2)) SHOW(COMMA(1, 2))
OPTION(1) OPTION(1,) OPTION(1, EMPTY) OPTION(1, 2, 3) GLUED(q) GLUED(q, 1) GLUED(, 1) LOOSE(, 1) QUOTED(p) QUOTED(p, 1)

// Directives among arguments, pragmas and places.
SAME(
#if 1
    7
#else
    8
#endif
)
#define TWICE(x) x x
TWICE(_Pragma("unroll 2") for) SHOW(_Pragma("x")) _Pragma(SHOW(say "\n"))
#define HERE __LINE__
HERE SAME(
    __LINE__) __COUNTER__ TWICE(__COUNTER__) __INCLUDE_LEVEL__ __FILE_NAME__
#line 500 "other.cu"
__LINE__ __FILE__
#pragma push_macro("HERE")
#undef HERE
HERE
#pragma pop_macro("HERE")
HERE

// Conditions.
#if -1 < 0u || 1 ? 0 : 1 / 0
wrong
#elif (2 || 1 / 0) == 1 && -1 >> 70 == -1 && 'a' == 97 && '\377' < 0 && 0x10 + 010 + 0b1 + 1'0 == 35 && true && !unknown
right
#elif 1 / 0
#endif
#define IS_SET defined(SAME) and not defined UNSET
#if IS_SET && __has_include(<cstdio>) && !__has_include("no such file") && -9 / 2 == -4 && (0 ? 1u : -1) > 0
right
#endif

// Joined lines, and what a skipped group may hold.
#def\
ine SPL\
IT(x) x +\
= "a\
b" /\
* comment *\
/ 1\
2 .\
.\
.
SPLIT(y) // a comment \
that goes on
R"x(raw \
#endif )" )x" "%"SHOW(d)
#if 0
don't /* no comment
#if 1
#else
#endif
1'000 /*
#endif
*/ "/*" R"(
#endif
)" a \
#endif
/* first */ # /* second */ else
taken
%:endif

// In a condition, characters of the unsigned types are unsigned.
#if u'a' - 98 > 0 && U'a' - 98 > 0 && 'a' - 98 < 0 && L'a' - 98 < 0
characters
#endif
