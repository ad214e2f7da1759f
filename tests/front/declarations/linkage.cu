// A function first declared in a block has the linkage of the braces around that block.
// RUN: briskcc -ptx -rdc=true %s -o - | FileCheck %s
// CHECK-DAG: .extern .func plain(
// CHECK-DAG: .extern .func _Z7earlieri(
// CHECK-DAG: .extern .func _Z7mangledi(
__device__ void earlier(int);

extern "C" {
__global__ void inside() {
    extern __device__ void plain(int), earlier(int);
    plain(1);
    earlier(2);
}
}

__global__ void outside() {
    extern __device__ void mangled(int);
    mangled(3);
}
