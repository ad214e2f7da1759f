// The toolkit's headers and libstdc++ give the same tokens as with gcc.
// RUN: %python %S/Inputs/compare.py g++ %s -I%cuda/include -isystem %cuda/include/cccl | FileCheck %s
// CHECK: {{[0-9]{6,} }}tokens are equal
#include <cuda_runtime.h>

#include <cooperative_groups.h>
#include <cub/block/block_scan.cuh>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <algorithm>
#include <cassert>
#include <iostream>
#include <map>
#include <vector>
