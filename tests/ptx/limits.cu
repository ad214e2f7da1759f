// A kernel over a limit of its target gets an error with both sizes and the largest objects.
// RUN: not briskcc -ptx -arch=sm_90 -DLOCAL=600000 %s -o %t 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: briskcc -ptx -arch=sm_20 -DLOCAL=20000 %s -o %t
// RUN: not briskcc -ptx -arch=sm_13 -DLOCAL=20000 %s -o %t 2>&1 | FileCheck %s --check-prefix=TESLA
// RUN: not briskcc -ptx -arch=sm_90 -DSHARED %s -o %t 2>&1 | FileCheck %s --check-prefix=SHARED --implicit-check-not=modest
// RUN: briskcc -ptx -arch=sm_90a -DSHARED %s -o %t
// RUN: not briskcc -ptx -arch=sm_90 -DCONSTANT %s -o %t 2>&1 | FileCheck %s --check-prefix=CONSTANT
// RUN: briskcc -ptx -arch=sm_70 -DPARAMETERS %s -o %t
// RUN: not briskcc -ptx -arch=sm_60 -DPARAMETERS %s -o %t 2>&1 | FileCheck %s --check-prefix=PARAMETERS

#ifdef LOCAL
// LOCAL: error: kernel 'deep{{.*}}' uses too much local memory: 600400 bytes (0x92950), and sm_90 allows 524288 (0x80000)
// LOCAL: note: 'large' takes 600000 bytes
// LOCAL: note: 'small' takes 400 bytes
// TESLA: uses too much local memory: 20400 bytes (0x4fb0), and sm_13 allows 16384 (0x4000)
__device__ __noinline__ int below(int i) {
    volatile char large[LOCAL];
    large[i] = 1;
    return large[2 * i];
}

__global__ void deep(int *out, int i) {
    volatile char small[400];
    small[i] = below(i);
    *out = small[2 * i];
}
#endif

#ifdef SHARED
// SHARED: error: kernel 'greedy{{.*}}' uses too much shared memory: 50000 bytes (0xc350), and sm_90 allows 49152 (0xc000)
// SHARED: note: 'common' takes 30000 bytes
// SHARED: note: '{{.*}}own' takes 20000 bytes
__shared__ volatile char common[30000];

__global__ void modest(int i) { common[i] = 1; }

__global__ void greedy(int i) {
    __shared__ volatile char own[20000];
    own[i] = common[i];
}
#endif

#ifdef CONSTANT
// CONSTANT: error: the file uses too much constant memory: 80000 bytes (0x13880), and sm_90 allows 65536 (0x10000)
// CONSTANT: note: 'table' takes 80000 bytes
__constant__ int table[20000];
__global__ void look(int *out) { *out = table[*out]; }
#endif

#ifdef PARAMETERS
// PARAMETERS: uses too much parameter space: 5008 bytes (0x1390), and sm_60 allows 4096 (0x1000)
// PARAMETERS: note: 'bulk' takes 5000 bytes
struct Bulk {
    char bytes[5000];
};
__global__ void heavy(char *out, Bulk bulk) { *out = bulk.bytes[*out]; }
#endif
