// A kernel with something for every part of the report: it is big, keeps an array in local memory, and spills.
constexpr int TILE = 48, NEAREST = 40;

__device__ float3 operator-(float3 a, float3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

template <int N> __device__ __forceinline__ float legendre(float x) {
    if constexpr (N < 2) return N ? x : 1;
    else return ((2 * N - 1) * x * legendre<N - 1>(x) - (N - 1) * legendre<N - 2>(x * x)) / N;
}

__device__ __forceinline__ float potential(float3 a, float3 b) {
    float r = sqrtf(dot(a - b, a - b));
    float screened = expf(-r) / r;
    return screened * legendre<7>(cosf(r)) + erff(r);
}

__global__ void __launch_bounds__(256, 4) forces(const float3 *at, float *energy, int count) {
    __shared__ float3 tile[TILE];
    float3 self = at[blockIdx.x * blockDim.x + threadIdx.x];
    float sums[TILE] = {}, nearest[NEAREST] = {};
    for (int first = 0; first < count; first += TILE) {
        if (threadIdx.x < TILE) tile[threadIdx.x] = at[first + threadIdx.x];
        __syncthreads();
#pragma unroll
        for (int j = 0; j < TILE; j++) sums[j] += potential(self, tile[j]);
        int bin = int(sums[0]) % NEAREST;
        nearest[bin] += powf(sums[1], self.x);
        __syncthreads();
    }
    float total = 0;
#pragma unroll
    for (int j = 0; j < count; j++) total += nearest[j % NEAREST];
#pragma unroll
    for (int j = 0; j < TILE; j++) total += sums[j] * sums[j];
    energy[blockIdx.x * blockDim.x + threadIdx.x] = total;
}
__global__ void small(float *x) { x[threadIdx.x] *= 2; }
