// With no object file to make, Brisk finds the launched instances of templates itself; the host compiler must agree.
// RUN: briskcc -v -ptx %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: grep -o 'entry [^(]*' %t.ptx | sort > %t.own && FileCheck %s < %t.own
// RUN: briskcc -v -ptx -DUNREADABLE %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=ASKED
// RUN: grep -o 'entry [^(]*' %t.ptx | sort | diff %t.own - && grep -q _Z5tableIdE %t.ptx
// ALONE-NOT: c++-cpp-output
// ASKED: asking the host compiler which kernels are launched, because of main:
#include <memory>

template <int N> __global__ void k() {}
template <class T> __global__ void deduced(T) {}
template <class T> __device__ T table;

template <int N> void launch() { k<N><<<1, 1>>>(); }
template <int N> struct Made {
    Made() { launch<N>(); }
    ~Made() { launch<N + 1>(); }
    void unused() { launch<99>(); }
};
template <int N> struct Dynamic {
    virtual void run() { launch<N>(); }
};
template <int N> struct Explicit {
    void run() { launch<N>(); }
};
template struct Explicit<10>;
template <int N> struct Holder { static void (*kernel)(); };
template <int N> void (*Holder<N>::kernel)() = k<N>;
template <int N> void guarded() {
    try {
        if constexpr (N > 50) launch<N + 80>();
    } catch (const std::exception &error) {
        if (error.what()) launch<N>();
    }
}

void (*pointer)() = k<11>;
Made<12> global;

int main() {
    auto through_library = std::make_unique<Made<14>>();
    Dynamic<16> dynamic;
    Holder<17>::kernel<<<1, 1>>>();
    guarded<18>();
    [](auto one) { launch<18 + sizeof one>(); }('a');
    using Unevaluated = decltype(launch<97>());
    deduced<<<1, 1>>>(1.5f);
    cudaMemcpyToSymbol(table<double>, &dynamic, 8);
#ifdef UNREADABLE
    goto *&&end;
end:;
#endif
}

// CHECK:      _Z1kILi10EEvv
// CHECK-NEXT: _Z1kILi11EEvv
// CHECK-NEXT: _Z1kILi12EEvv
// CHECK-NEXT: _Z1kILi13EEvv
// CHECK-NEXT: _Z1kILi14EEvv
// CHECK-NEXT: _Z1kILi15EEvv
// CHECK-NEXT: _Z1kILi16EEvv
// CHECK-NEXT: _Z1kILi17EEvv
// CHECK-NEXT: _Z1kILi18EEvv
// CHECK-NEXT: _Z1kILi19EEvv
// CHECK-NEXT: _Z7deducedIfEvT_
// CHECK-NOT:  entry
