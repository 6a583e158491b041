// A libcuda whose GPUs run nothing, for drivers and devices that are not at hand.
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// What a test sets.
int version = 13000, is_integrated, pool_result, module_result, capture_result;
int gpus = 1, old_gpus, capture_status, pointer_result, pointer_device;
// What a test reads.
int pool_allocations, pool_frees, plain_allocations, plain_frees, launches, failures_through_cust;

enum { INTEGRATED = 18, THREADS = 39, MAJOR = 75, MINOR = 76, SHARED_BYTES = 97 };

static int allocate(uint64_t *address, size_t bytes, int *count) {
    static uint64_t next = 1 << 20;
    *address = next;
    next += (bytes + 511) / 512 * 512;
    ++*count;
    return 0;
}

int cuDriverGetVersion(int *out) { *out = version; return 0; }
int cuDeviceGetCount(int *count) { *count = gpus; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name) { strcpy(name, "mock"); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { *bytes = (size_t)8 << 30; return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    switch (attribute) {
    case INTEGRATED: *value = is_integrated; break;
    case THREADS: *value = 2048; break;
    case MAJOR: *value = device < old_gpus ? 6 : 8; break;
    case MINOR: *value = 0; break;
    case SHARED_BYTES: *value = 64 << 10; break;
    default: *value = 32;
    }
    return 0;
}

int cuMemAlloc_v2(uint64_t *address, size_t bytes) { return allocate(address, bytes, &plain_allocations); }
int cuMemFree_v2(void) { plain_frees++; return 0; }
int cuMemFreeAsync(void) { pool_frees++; return 0; }

int cuMemAllocFromPoolAsync(uint64_t *address, size_t bytes) {
    return pool_result ? pool_result : allocate(address, bytes, &pool_allocations);
}

int cuStreamCreate(uintptr_t *stream) { *stream = 16; return 0; }
int cuPointerGetAttribute(int *device) { *device = pointer_device; return pointer_result; }
int cuModuleLoadData(void) { return module_result; }
int cuModuleLoadDataEx(void) { failures_through_cust += module_result != 0; return module_result; }
int cuLaunchKernel(void) { launches++; return 0; }

int cuStreamGetCaptureInfo_v2(uintptr_t stream, int *status) {
    *status = capture_status;
    return stream <= 1 ? capture_result : 0;
}

#define SUCCEEDS(name) int name(void) { return 0; }
SUCCEEDS(cuInit) SUCCEEDS(cuGetErrorString) SUCCEEDS(cuDevicePrimaryCtxRetain) SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2) SUCCEEDS(cuThreadExchangeStreamCaptureMode) SUCCEEDS(cuMemHostAlloc)
SUCCEEDS(cuMemFreeHost) SUCCEEDS(cuMemsetD8Async) SUCCEEDS(cuMemcpyAsync) SUCCEEDS(cuMemcpy2DAsync_v2)
SUCCEEDS(cuTexObjectCreate) SUCCEEDS(cuTexObjectDestroy)
SUCCEEDS(cuStreamDestroy_v2) SUCCEEDS(cuStreamGetCtx) SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamQuery)
SUCCEEDS(cuStreamWaitEvent) SUCCEEDS(cuEventCreate) SUCCEEDS(cuEventDestroy_v2) SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize) SUCCEEDS(cuEventQuery) SUCCEEDS(cuEventElapsedTime) SUCCEEDS(cuUserObjectCreate)
SUCCEEDS(cuUserObjectRelease) SUCCEEDS(cuGraphRetainUserObject) SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuModuleGetFunction) SUCCEEDS(cuFuncSetAttribute) SUCCEEDS(cuMemPoolCreate)
SUCCEEDS(cuMemPoolSetAttribute) SUCCEEDS(cuMemPoolGetAttribute) SUCCEEDS(cuMemPoolTrimTo) SUCCEEDS(cuCtxGetCurrent)
