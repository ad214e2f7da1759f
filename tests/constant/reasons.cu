// An expression that is not constant is refused with the reason.
// RUN: not briskcc -std=c++20 -ptx %s -o %t.ptx 2>&1 | FileCheck %s
constexpr int divide(int a, int b) { return a / b; }
constexpr int a = divide(1, 0);
// CHECK: reasons.cu:[[@LINE-1]]:{{.*}} error: {{.*}} is not a constant expression
// CHECK: reasons.cu:[[@LINE-3]]:{{.*}} note: it divides by zero
// CHECK: reasons.cu:[[@LINE-3]]:{{.*}} note: in this call of 'divide'
constexpr int b = divide(-2147483647 - 1, -1);
// CHECK: note: the result is out of the range of 'int'
struct Pair { int first[2], second; };
constexpr Pair pair{};
constexpr int c = pair.first[divide(2, 1)];
// CHECK: note: it goes past the end of an array or object
int changing = 1;
constexpr int d = changing;
// CHECK: note: it reads 'changing', which is not constexpr
int plain();
constexpr int e = plain();
// CHECK: note: it calls 'plain', which is not constexpr
constexpr const int *escape(int local) { int inner = local; return &inner; }
constexpr int f = *escape(1);
// CHECK: note: it uses an object whose life has ended
constexpr int unset() { int value; return value; }
constexpr int g = unset();
// CHECK: note: it reads an object that is not initialized
union Either { int number; float real; };
constexpr float h = Either{1}.real;
// CHECK: note: {{.*}} a union's inactive member
constexpr int i = *(const int *)nullptr;
// CHECK: note: it goes through a null or invalid pointer
constexpr int deep(int n) { return deep(n + 1); }
constexpr int j = deep(0);
// CHECK: note: its calls are nested deeper than the limit of 2048
constexpr int forever() { for (;;) {} }
constexpr int k = forever();
// CHECK: note: it takes over the limit of 33554432 steps
