// RUN: not brisk-run %s --block=2 > %t 2>&1 && FileCheck %s --strict-whitespace < %t
// RUN: not brisk-run %s --block=2 --backend=native > %t 2>&1 && FileCheck %s --strict-whitespace < %t

extern "C" __global__ void test() {
    if (threadIdx.x == 0) {
        char local[4] = {'a', 'b', char('c' + threadIdx.x), 0};
        // CHECK: [   -5] [7    ] [00ff] [+3] [-1] [18446744073709551615] [x] [100%]
        printf("[%5d] [%-5u] [%04x] [%+i] [%hhd] [%llu] [%c] [100%%]\n", -5, 7, 255, 3, 255, ~0ull, 'x');
        // CHECK-NEXT: [ 1.50] [1e+10] [0x1p-1] [abc] [ab] [(null)] [(nil)]
        int count = printf("[%5.2f] [%g] [%a] [%s] [%.2s] [%s] [%p]\n", 1.5f, 1e10, 0.5, local, local, (char *)0, (void *)0);
        // CHECK-NEXT: 7 arguments
        printf("%d arguments\n", count);
    }
    __syncthreads();
    // CHECK-NEXT: printf.cu:[[#@LINE+1]]: void test(): block: [0,0,0], thread: [1,0,0] Assertion `threadIdx.x == 0` failed.
    assert(threadIdx.x == 0);
}
