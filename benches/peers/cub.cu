// CUB's form of each benchmark case, called from native.py. Each function returns a cudaError_t.

#include <cstdint>
#include <cuda/std/array>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_transform.cuh>

#include "call.h"

namespace {

struct ScaledByteQuotient {
    __device__ uint8_t operator()(uint8_t dividend, uint8_t divisor) const {
        return divisor == 0 ? 0 : min(__float2uint_rn(dividend * 200.0f / divisor), 255u);
    }
};

struct FloatQuotient {
    __device__ float operator()(float dividend, float divisor) const {
        return divisor == 0 ? 0 : dividend / divisor;
    }
};

template <class Sample, class Quotient> int divide(const Call& call, Quotient quotient) {
    auto operands = cuda::std::make_tuple(call.src_as<Sample>(), call.operand_as<Sample>());
    return cub::DeviceTransform::Transform(operands, call.dst_as<Sample>(), call.pixels(), quotient, call.stream);
}

template <class Sample, class Level> int hist_even(Call call, Level upper) {
    return cub::DeviceHistogram::HistogramEven(call.scratch, call.scratch_bytes, call.src_as<Sample>(),
                                               call.dst_as<int>(), call.bins + 1, Level{0}, upper, call.pixels(),
                                               call.stream);
}

}  // namespace

extern "C" {

int divide_u8(const Call& call) { return divide<uint8_t>(call, ScaledByteQuotient{}); }

int divide_f32(const Call& call) { return divide<float>(call, FloatQuotient{}); }

int hist_even_u8(const Call& call) { return hist_even<uint8_t>(call, 256); }

int hist_even_u16(const Call& call) { return hist_even<uint16_t>(call, 65536); }

// Float levels spare CUB a 64-bit division per sample, and are exact when bins is a power of two.
int hist_even_u16_float_levels(const Call& call) { return hist_even<uint16_t>(call, 65536.0f); }

int hist_even_u8c4(const Call& call) {
    int* first = call.dst_as<int>();
    cuda::std::array<int*, 4> counts{first, first + call.bins, first + 2 * call.bins, first + 3 * call.bins};
    cuda::std::array<int, 4> levels{call.bins + 1, call.bins + 1, call.bins + 1, call.bins + 1};
    cuda::std::array<int, 4> lower{0, 0, 0, 0};
    cuda::std::array<int, 4> upper{256, 256, 256, 256};
    size_t scratch_bytes = call.scratch_bytes;
    return cub::DeviceHistogram::MultiHistogramEven<4, 4>(call.scratch, scratch_bytes, call.src_as<uint8_t>(), counts,
                                                          levels, lower, upper, call.pixels(), call.stream);
}

int hist_range_f32(const Call& call) {
    size_t scratch_bytes = call.scratch_bytes;
    return cub::DeviceHistogram::HistogramRange(call.scratch, scratch_bytes, call.src_as<float>(), call.dst_as<int>(),
                                                call.bins + 1, call.operand_as<float>(), call.pixels(), call.stream);
}

}  // extern "C"
