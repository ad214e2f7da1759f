// A compare-and-exchange has the stronger of its two orders, and writes the expected value only if it fails.
// RUN: briskcc -ptx -arch=sm_90 %s -o - | FileCheck %s
// CHECK: atom.acq_rel.sys.global.cas.b32
// CHECK-NOT: st.global
// CHECK: bra
// CHECK: st.global.u32
// RUN: brisk-run %s --out=s32:2:3,3 | FileCheck %s --check-prefix=EQUAL
// EQUAL: 9 3
// RUN: brisk-run %s --out=s32:2:3,4 | FileCheck %s --check-prefix=UNEQUAL
// UNEQUAL: 3 3
extern "C" __global__ void test(int *words) {
    __nv_atomic_compare_exchange_n(words, words + 1, 9, false, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQUIRE);
}
