// At a size past the reported one. The expected output is that of the same code built for the CPU by g++.
#define N 16
#include "../reported/matrix_value.cu"
