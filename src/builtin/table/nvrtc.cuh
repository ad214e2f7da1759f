// What NVRTC has built in and briskcc takes from the C library's and the runtime's headers.
#in global nvrtc

typedef unsigned long size_t;
typedef long ptrdiff_t;
typedef long clock_t;
typedef char *va_list;
typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
typedef unsigned long long cudaGraphConditionalHandle;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef cudaError cudaError_t;
typedef cudaDataType_t cudaDataType;

enum cudaError {
    cudaSuccess = 0, cudaErrorInvalidValue = 1, cudaErrorMemoryAllocation = 2, cudaErrorInitializationError = 3,
    cudaErrorInvalidConfiguration = 9, cudaErrorInvalidDeviceFunction = 98, cudaErrorNoDevice = 100,
    cudaErrorInvalidDevice = 101, cudaErrorNotReady = 600, cudaErrorIllegalAddress = 700,
    cudaErrorLaunchOutOfResources = 701, cudaErrorAssert = 710, cudaErrorLaunchFailure = 719,
    cudaErrorNotPermitted = 800, cudaErrorNotSupported = 801, cudaErrorUnknown = 999
};
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaCGScope { cudaCGScopeInvalid, cudaCGScopeGrid };
enum cudaAccessProperty { cudaAccessPropertyNormal, cudaAccessPropertyStreaming, cudaAccessPropertyPersisting };
enum cudaMemcpyKind {
    cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice, cudaMemcpyDefault
};
enum cudaDataType_t {
    CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I, CUDA_C_32F, CUDA_C_64F, CUDA_C_16F, CUDA_C_8I, CUDA_R_8U, CUDA_C_8U,
    CUDA_R_32I, CUDA_C_32I, CUDA_R_32U, CUDA_C_32U, CUDA_R_16BF, CUDA_C_16BF
};
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };

#in std nvrtc
template <class T> constexpr typename __without_reference<T>::type &&move(T &&value) noexcept {
    return static_cast<typename __without_reference<T>::type &&>(value);
}
#for R in &; &&
template <class T> constexpr T &&forward(typename __without_reference<T>::type $Rvalue) noexcept {
    return static_cast<T &&>(value);
}
#end
template <class T> class initializer_list {
    const T *first;
    size_t count;
    constexpr initializer_list(const T *elements, size_t length) : first(elements), count(length) {}

  public:
    typedef T value_type;
    typedef const T &reference, &const_reference, *iterator, *const_iterator;
    typedef size_t size_type;
    constexpr initializer_list() noexcept : first(nullptr), count(0) {}
    constexpr size_t size() const noexcept { return count; }
    constexpr const T *begin() const noexcept { return first; }
    constexpr const T *end() const noexcept { return first + count; }
};

#define NULL 0
#define CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#define assert(...) ((__VA_ARGS__) ? static_cast<void>(0) : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__, 1))
#define va_start(list, last) __builtin_va_start(list, last)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define va_end(list) __builtin_va_end(list)

// The toolkit's headers choose code by target without including <nv/target>. A condition expands to 0 or 1.
#define NV_IS_DEVICE 1
#define NV_IS_HOST 0
#define NV_ANY_TARGET 1
#define NV_NO_TARGET 0
#define NV_IF_TARGET(condition, ...) __NV_CHOOSE(condition, __VA_ARGS__, )
#define NV_IF_ELSE_TARGET(condition, yes, no) __NV_CHOOSE(condition, yes, no)
#define __NV_CHOOSE(bit, ...) { __NV_CHOOSE_##bit(__VA_ARGS__, ) }
#define __NV_CHOOSE_1(yes, ...) __NV_UNWRAP(__NV_MARK yes)
#define __NV_CHOOSE_0(yes, no, ...) __NV_UNWRAP(__NV_MARK no)
// Drops the parentheses around a block, if it has any: either way the tokens begin with __NV_MARK, which is pasted away.
#define __NV_MARK(...) __NV_MARK __VA_ARGS__
#define __NV_UNWRAP(...) __NV_DROP_MARK(__VA_ARGS__)
#define __NV_DROP_MARK(...) __NV_NO##__VA_ARGS__
#define __NV_NO__NV_MARK

// Including a header that the table stands for does nothing.
#for H in COMMON_FUNCTIONS; CUDA_DEVICE_RUNTIME_API; CUDA_RUNTIME_API; CUDA_RUNTIME; DEVICE_ATOMIC_FUNCTIONS;
    DEVICE_DOUBLE_FUNCTIONS; DEVICE_FUNCTIONS; DEVICE_LAUNCH_PARAMETERS; DEVICE_TYPES; DRIVER_TYPES; HOST_CONFIG;
    HOST_DEFINES; LIBRARY_TYPES; MATH_FUNCTIONS; SM_30_INTRINSICS; SM_32_INTRINSICS; SM_35_INTRINSICS;
    SURFACE_INDIRECT_FUNCTIONS; SURFACE_TYPES; TEXTURE_INDIRECT_FUNCTIONS; TEXTURE_TYPES; VECTOR_FUNCTIONS; VECTOR_TYPES
#define __$H_H__
#end
#for M in CUDARTAPI; CUDART_CB; __NV_SILENCE_DEPRECATION_BEGIN; __NV_SILENCE_DEPRECATION_END
#define $M
#end
