/* The few calls of CUDA's driver that the tests need. It is loaded when they run, so they build with no toolkit. */
#ifndef GPU_H
#define GPU_H

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #condition, cutone_last_error()), exit(1)))

/* Calls a function of the driver that has these parameters. */
#define DRIVER(name, parameters, arguments)                                        \
    do {                                                                           \
        int(*function) parameters;                                                 \
        void *symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW), #name);             \
        CHECK(symbol != NULL);                                                     \
        memcpy(&function, &symbol, sizeof symbol);                                 \
        CHECK(function arguments == 0);                                            \
    } while (0)

enum { BALLAST_BYTES = 1 << 30, NON_BLOCKING = 1 };

/* For the calling thread. */
static inline void gpu_start(void) {
    void *context;
    DRIVER(cuInit, (unsigned), (0));
    DRIVER(cuDevicePrimaryCtxRetain, (void **, int), (&context, 0));
    DRIVER(cuCtxSetCurrent, (void *), (context));
}

static inline void *gpu_stream(void) {
    void *stream;
    DRIVER(cuStreamCreate, (void **, unsigned), (&stream, NON_BLOCKING));
    return stream;
}

/* What cudaMallocPitch calls. */
static inline char *gpu_rows(size_t row_bytes, size_t rows, size_t *pitch) {
    char *memory;
    DRIVER(cuMemAllocPitch_v2, (char **, size_t *, size_t, size_t, unsigned), (&memory, pitch, row_bytes, rows, 16));
    return memory;
}

static inline char *gpu_pinned(size_t bytes) {
    char *memory;
    DRIVER(cuMemAllocHost_v2, (char **, size_t), (&memory, bytes));
    return memory;
}

static inline void gpu_free(void *memory) { DRIVER(cuMemFree_v2, (void *), (memory)); }

static inline void gpu_copy(void *to, const void *from, size_t bytes, void *stream) {
    DRIVER(cuMemcpyAsync, (void *, const void *, size_t, void *), (to, from, bytes, stream));
}

static inline void gpu_wait(void *stream) { DRIVER(cuStreamSynchronize, (void *), (stream)); }

/* Queues some milliseconds of work. */
static inline void gpu_hold_back(void *stream, char *ballast) {
    for (int fill = 0; fill < 10; ++fill) {
        DRIVER(cuMemsetD8Async, (char *, unsigned char, size_t, void *), (ballast, 1, BALLAST_BYTES, stream));
    }
}

#endif
