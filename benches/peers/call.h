#pragma once

#include <cstddef>
#include <cuda_runtime.h>

// The argument of every exported function. `Call` in native.py has the same layout.
// Pointers are device pointers and rows are packed.
struct Call {
    cudaStream_t stream;
    const void* src;
    const void* operand;  // a divisor, tables or levels
    void* dst;
    void* scratch;
    size_t scratch_bytes;
    int width;
    int height;
    int bins;

    int pixels() const { return width * height; }
    template <class T> const T* src_as() const { return static_cast<const T*>(src); }
    template <class T> const T* operand_as() const { return static_cast<const T*>(operand); }
    template <class T> T* dst_as() const { return static_cast<T*>(dst); }
};
