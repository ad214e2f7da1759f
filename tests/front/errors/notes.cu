// The notes under an error lead back to the user's own code.
// RUN: not briskcc -ptx %s -o %t.ptx 2>&1 | FileCheck %s

template <class T> __device__ void inner(T value) { value.missing(); }
// CHECK: notes.cu:[[@LINE-1]]:59: error: 'int' is not a class
template <class T> struct Middle {
    __device__ Middle(T value) { inner(value); }
    // CHECK: notes.cu:[[@LINE-1]]:34: note: in instantiation of 'inner<int>', requested here
};
template <class T> __device__ void outer(T value) { Middle<T> middle(value); }
// CHECK: notes.cu:[[@LINE-1]]:{{.*}} note: in instantiation of 'Middle<int>::Middle', requested here
__global__ void kernel(int value) { outer(value); }
// CHECK: notes.cu:[[@LINE-1]]:37: note: in instantiation of 'outer<int>', requested here
