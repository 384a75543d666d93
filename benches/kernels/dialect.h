// Lets one text of the kernels be HIP, CUDA and OpenCL C, so that each peer compiles the same code.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define WARP_KERNEL __attribute__((intel_reqd_sub_group_size(32))) __kernel void
#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define THREAD_X ((int)get_local_id(0))
#define THREAD_Y ((int)get_local_id(1))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define BLOCK_SIZE_X ((int)get_local_size(0))
#define BLOCK_SIZE_Y ((int)get_local_size(1))
#define GRID_SIZE_X ((int)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define SHUFFLE_XOR(value, bits) sub_group_shuffle_xor(value, bits)
#define ATOMIC_ADD atomic_add
#define rsqrtf rsqrt
#define sqrtf sqrt
#define expf exp
#define logf log
#define sinf sin
#define cosf cos
#define fmaxf fmax
#else
#define KERNEL __global__ void
#define WARP_KERNEL __global__ void
#define FUNCTION __host__ __device__ inline
#define GLOBAL
#define SHARED __shared__
#define THREAD_X threadIdx.x
#define THREAD_Y threadIdx.y
#define BLOCK_X blockIdx.x
#define BLOCK_Y blockIdx.y
#define BLOCK_SIZE_X blockDim.x
#define BLOCK_SIZE_Y blockDim.y
#define GRID_SIZE_X gridDim.x
#define BARRIER() __syncthreads()
#define ATOMIC_ADD atomicAdd
#ifdef __NVCC__
#define SHUFFLE_XOR(value, bits) __shfl_xor_sync(0xffffffff, value, bits)
#else
#define SHUFFLE_XOR(value, bits) __shfl_xor(value, bits, 32)
#endif
#endif

// For comparing code with no loop unrolled.
#ifdef KEEP_LOOPS
#pragma clang diagnostic ignored "-Wkeyword-macro"
#define for _Pragma("nounroll") for
#endif

#define INDEX_X (BLOCK_X * BLOCK_SIZE_X + THREAD_X)
#define INDEX_Y (BLOCK_Y * BLOCK_SIZE_Y + THREAD_Y)
