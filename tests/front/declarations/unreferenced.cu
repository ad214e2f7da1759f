// A local that nothing names gets a warning, unless it does something or the user has asked for silence.
// RUN: briskcc -ptx %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: briskcc -ptx %s -o %t -diag-suppress 177 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET
// RUN: briskcc -ptx %s -o %t -Xcudafe --diag_suppress=declared_but_not_referenced 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET
// RUN: briskcc -ptx %s -o %t -DQUIET 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET
// RUN: briskcc -ptx %s -o %t -Werror all-warnings
// QUIET-NOT: warning
#ifdef QUIET
#pragma nv_diag_suppress 177
#endif

__device__ int next();
struct Guard { __device__ ~Guard() {} };

__device__ void body(int *p) {
    // CHECK: :[[@LINE+1]]:9: warning: the variable 'plain' is declared but never referenced
    int plain;
    // CHECK: warning: the variable 'row'
    float row[4] = {};
    // CHECK: warning: the variable 'inner'
    [] { int inner = 1; }();
    int called = next(), stepped = ++*p, measured, discarded, captured = 0;
    [[maybe_unused]] int marked;
    int also __attribute__((unused));
    volatile int kept;
    Guard guard;
    (void)discarded;
    *p = sizeof measured + [captured] { return 1; }();
}
