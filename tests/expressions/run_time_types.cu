// Host code around a device lambda may ask for run-time types; device code may not.
// RUN: briskcc --extended-lambda -ptx %s -o - | FileCheck %s
// RUN: not briskcc --extended-lambda -DREACHED -ptx %s -o %t.ptx 2>&1 | FileCheck --check-prefix=REACHED %s
#include <typeinfo>

struct Base { __host__ __device__ virtual ~Base() {} };
struct Derived : Base { int *data; };
__host__ __device__ Derived *downcast(Base *base) {
    // REACHED: :[[@LINE+1]]:{{.*}} not supported in device code
    return dynamic_cast<Derived *>(base);
}

// CHECK: .entry _Z5apply
template <class Function> __global__ void apply(Function function) { function(); }

void launch(Base *base) {
    auto data = dynamic_cast<Derived &>(*base).data;
    auto letter = typeid(*base).name()[0];
    apply<<<1, 1>>>([=] __device__() { *data = letter; });
}

#ifdef REACHED
__global__ void reach(Base *base) { *downcast(base)->data = 1; }
#endif
