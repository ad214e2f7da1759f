// At a size past the reported one. The expected output is that of the same code built for the CPU by g++.
#define N 12
#include "../reported/field_tower.cu"
