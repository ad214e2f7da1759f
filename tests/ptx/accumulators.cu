// On sm_90a, what assembly updates in place stays in one register, so that ptxas leaves wgmma asynchronous.
// RUN: briskcc -ptx -arch=sm_90a %s -o %t.ptx
// RUN: grep -o 'f16 {[^}]*}' %t.ptx | sort -u | wc -l | grep -x 1
// RUN: %if ptxas %{ ptxas -arch=sm_90a %t.ptx -o %t.cubin 2>&1 | not grep serialized %}

// That changes no result.
// RUN: %python %S/Inputs/accumulators.py 400 > %t.cu
// RUN: brisk-run %t.cu --block=32 --out=u32:12800 --record=%t.expected -arch=compute_90 -O0
// RUN: brisk-run %t.cu --block=32 --out=u32:12800 --record=%t.shared -arch=compute_90a
// RUN: cmp %t.expected %t.shared
using Descriptor = unsigned long long;

__device__ void pin(float (&sums)[4]) {
    for (float &sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

__device__ void multiply(float (&sums)[4], Descriptor a, Descriptor b) {
    pin(sums);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    for (int step = 0; step < 4; step += 2)
        asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "l"(a + step), "l"(b + step));
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

__global__ void product(float *out, Descriptor a, Descriptor b, int count) {
    float sums[4] = {};
    multiply(sums, a, b);
    for (int i = 1; i < count; i++) multiply(sums, a + i, b);
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin(sums);
    for (int i = 0; i < 4; i++) out[threadIdx.x * 4 + i] = sums[i];
}
