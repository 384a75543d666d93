__device__ int base = 100;
__device__ int triple(int x) { return 3 * x; }
