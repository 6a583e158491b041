// NPP's form of each benchmark case, called from native.py. Each function returns an NppStatus.

#include <npp.h>

#include "call.h"

namespace {

constexpr Npp8u SCALARS[] = {3, 5, 7};
constexpr int ENTRIES = 256;

NppStreamContext describe_first_device() {
    cudaDeviceProp device{};
    cudaGetDeviceProperties(&device, 0);
    NppStreamContext context{};
    context.nMultiProcessorCount = device.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    context.nSharedMemPerBlock = device.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = device.major;
    context.nCudaDevAttrComputeCapabilityMinor = device.minor;
    return context;
}

NppStreamContext context(const Call& call) {
    static const NppStreamContext device = describe_first_device();
    NppStreamContext result = device;
    result.hStream = call.stream;
    cudaStreamGetFlags(call.stream, &result.nStreamFlags);
    return result;
}

NppiSize size(const Call& call) { return {call.width, call.height}; }

Npp8u* scratch(const Call& call) { return static_cast<Npp8u*>(call.scratch); }

// NPP's histograms take no scratch size, so they would overrun a short buffer.
template <class Query, class Levels> bool scratch_suffices(const Call& call, Query query, Levels levels) {
    size_t needed = 0;
    return query(size(call), levels, &needed, context(call)) == NPP_SUCCESS && needed <= call.scratch_bytes;
}

// The operand is the levels 0..255 followed by one table per channel, all as 32-bit integers.
template <class LookUp> int look_up_by_levels(const Call& call, LookUp look_up) {
    const Npp32s* levels = call.operand_as<Npp32s>();
    return look_up(call.src_as<Npp8u>(), call.width, call.dst_as<Npp8u>(), call.width, size(call), levels + ENTRIES,
                   levels, ENTRIES, context(call));
}

template <class LookUp> int look_up_by_levels_c3(const Call& call, LookUp look_up) {
    const Npp32s* first = call.operand_as<Npp32s>();
    const Npp32s* levels[] = {first, first, first};
    const Npp32s* tables[] = {first + ENTRIES, first + 2 * ENTRIES, first + 3 * ENTRIES};
    int entries[] = {ENTRIES, ENTRIES, ENTRIES};
    return look_up(call.src_as<Npp8u>(), 3 * call.width, call.dst_as<Npp8u>(), 3 * call.width, size(call), tables,
                   levels, entries, context(call));
}

}  // namespace

extern "C" {

int hist_even_u8(const Call& call) {
    if (!scratch_suffices(call, nppiHistogramEvenGetBufferSize_8u_C1R_Ctx, call.bins + 1)) return NPP_NO_MEMORY_ERROR;
    return nppiHistogramEven_8u_C1R_Ctx(call.src_as<Npp8u>(), call.width, size(call), call.dst_as<Npp32s>(),
                                        call.bins + 1, 0, 256, scratch(call), context(call));
}

int hist_even_u8c4(const Call& call) {
    Npp32s* first = call.dst_as<Npp32s>();
    Npp32s* counts[] = {first, first + call.bins, first + 2 * call.bins, first + 3 * call.bins};
    int levels[] = {call.bins + 1, call.bins + 1, call.bins + 1, call.bins + 1};
    Npp32s lower[] = {0, 0, 0, 0};
    Npp32s upper[] = {256, 256, 256, 256};
    if (!scratch_suffices(call, nppiHistogramEvenGetBufferSize_8u_C4R_Ctx, levels)) return NPP_NO_MEMORY_ERROR;
    return nppiHistogramEven_8u_C4R_Ctx(call.src_as<Npp8u>(), 4 * call.width, size(call), counts, levels, lower, upper,
                                        scratch(call), context(call));
}

int hist_even_u16(const Call& call) {
    if (!scratch_suffices(call, nppiHistogramEvenGetBufferSize_16u_C1R_Ctx, call.bins + 1)) return NPP_NO_MEMORY_ERROR;
    return nppiHistogramEven_16u_C1R_Ctx(call.src_as<Npp16u>(), 2 * call.width, size(call), call.dst_as<Npp32s>(),
                                         call.bins + 1, 0, 65536, scratch(call), context(call));
}

int hist_range_f32(const Call& call) {
    if (!scratch_suffices(call, nppiHistogramRangeGetBufferSize_32f_C1R_Ctx, call.bins + 1)) return NPP_NO_MEMORY_ERROR;
    return nppiHistogramRange_32f_C1R_Ctx(call.src_as<Npp32f>(), 4 * call.width, size(call), call.dst_as<Npp32s>(),
                                          call.operand_as<Npp32f>(), call.bins + 1, scratch(call), context(call));
}

int lut_palette_u8(const Call& call) {
    return nppiLUTPalette_8u_C1R_Ctx(call.src_as<Npp8u>(), call.width, call.dst_as<Npp8u>(), call.width, size(call),
                                     call.operand_as<Npp8u>(), 8, context(call));
}

int lut_palette_u8c3(const Call& call) {
    const Npp8u* first = call.operand_as<Npp8u>();
    const Npp8u* tables[] = {first, first + ENTRIES, first + 2 * ENTRIES};
    return nppiLUTPalette_8u_C3R_Ctx(call.src_as<Npp8u>(), 3 * call.width, call.dst_as<Npp8u>(), 3 * call.width,
                                     size(call), tables, 8, context(call));
}

int lut_step_u8(const Call& call) { return look_up_by_levels(call, nppiLUT_8u_C1R_Ctx); }

int lut_step_u8c3(const Call& call) { return look_up_by_levels_c3(call, nppiLUT_8u_C3R_Ctx); }

int lut_linear_u8(const Call& call) { return look_up_by_levels(call, nppiLUT_Linear_8u_C1R_Ctx); }

int lut_linear_u8c3(const Call& call) { return look_up_by_levels_c3(call, nppiLUT_Linear_8u_C3R_Ctx); }

// NPP takes the divisor first. It scales by powers of two only, so this runs unscaled.
int divide_u8(const Call& call) {
    return nppiDiv_8u_C1RSfs_Ctx(call.operand_as<Npp8u>(), call.width, call.src_as<Npp8u>(), call.width,
                                 call.dst_as<Npp8u>(), call.width, size(call), 0, context(call));
}

int divide_f32(const Call& call) {
    const int pitch = 4 * call.width;
    return nppiDiv_32f_C1R_Ctx(call.operand_as<Npp32f>(), pitch, call.src_as<Npp32f>(), pitch, call.dst_as<Npp32f>(),
                               pitch, size(call), context(call));
}

int divide_scalar_u8c3(const Call& call) {
    return nppiDivC_8u_C3RSfs_Ctx(call.src_as<Npp8u>(), 3 * call.width, SCALARS, call.dst_as<Npp8u>(), 3 * call.width,
                                  size(call), 0, context(call));
}

int xor_scalar_u8(const Call& call) {
    return nppiXorC_8u_C1R_Ctx(call.src_as<Npp8u>(), call.width, SCALARS[0], call.dst_as<Npp8u>(), call.width,
                               size(call), context(call));
}

int xor_scalar_u8c3(const Call& call) {
    return nppiXorC_8u_C3R_Ctx(call.src_as<Npp8u>(), 3 * call.width, SCALARS, call.dst_as<Npp8u>(), 3 * call.width,
                               size(call), context(call));
}

}  // extern "C"
