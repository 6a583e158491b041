/* cutone: CLAHE, histograms and other tone operations, on NVIDIA GPUs and the CPU.
 *
 * An operation reads `src` and writes `dst`, which has the result's shape. A tone or a sum gets the type of `dst`. `dst` may be
 * the same view as an input, and must otherwise not overlap one. A `mask` is NULL, or an array of bytes with the source's axes, which
 * may lack the channels. NULL for settings gives their defaults.
 *
 * A call on a GPU queues its work and returns, unless it has arrays of the host. Any thread may call any function at any time.
 * A call that fails has written nothing. */

#ifndef CUTONE_H
#define CUTONE_H

/* cbindgen writes this file from capi/src. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CUTONE_MOST_AXES 8

// Where an array lies.
enum cutone_memory
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // On the stream's GPU.
    CUTONE_GPU,
    // In ordinary memory. A call on a GPU carries it there and back, and waits for that.
    CUTONE_HOST,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum cutone_memory cutone_memory;
#else
typedef uint32_t cutone_memory;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The type of a sample.
enum cutone_type
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    CUTONE_U8,
    CUTONE_I8,
    CUTONE_U16,
    CUTONE_I16,
    CUTONE_I32,
    CUTONE_F32,
    CUTONE_F64,
    CUTONE_F16,
    CUTONE_BF16,
    CUTONE_U32,
    CUTONE_I64,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum cutone_type cutone_type;
#else
typedef uint32_t cutone_type;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a call returns. `cutone_last_error` names the cause.
typedef enum {
    CUTONE_OK,
    // A null pointer, or a shape, a stride, an address or a setting that does not fit.
    CUTONE_INVALID_ARGUMENT,
    CUTONE_WRONG_TYPE,
    CUTONE_OUT_OF_MEMORY,
    // A GPU is missing, has failed, or cannot do this now.
    CUTONE_DEVICE_ERROR,
    // A fault of cutone's own.
    CUTONE_INTERNAL_ERROR,
} cutone_status;

// Whether the last of two or four channels is alpha, which is neither counted nor enhanced.
enum cutone_alpha
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Only four channels of bytes have alpha, unless they are a volume's.
    CUTONE_ALPHA_BY_TYPE,
    CUTONE_ALPHA_LAST,
    CUTONE_ALPHA_NONE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum cutone_alpha cutone_alpha;
#else
typedef uint32_t cutone_alpha;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum cutone_model
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    CUTONE_GRAY,
    CUTONE_RGB,
    CUTONE_BGR,
    CUTONE_HSV,
    CUTONE_LAB,
    CUTONE_YCRCB,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum cutone_model cutone_model;
#else
typedef uint32_t cutone_model;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What CLAHE enhances: each channel alone, or the lightness of three in some order.
enum cutone_color
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    CUTONE_EACH_CHANNEL,
    CUTONE_LAB_OF_RGB,
    CUTONE_LAB_OF_BGR,
    CUTONE_YCRCB_OF_RGB,
    CUTONE_YCRCB_OF_BGR,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum cutone_color cutone_color;
#else
typedef uint32_t cutone_color;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The steps of `cutone_adjust`, which are torchvision's.
enum cutone_step
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    CUTONE_STEP_NONE,
    CUTONE_STEP_BRIGHTNESS,
    CUTONE_STEP_CONTRAST,
    CUTONE_STEP_SATURATION,
    CUTONE_STEP_HUE,
    CUTONE_STEP_GAMMA,
    CUTONE_STEP_INVERT,
    CUTONE_STEP_GRAYSCALE,
    CUTONE_STEP_SOLARIZE,
    CUTONE_STEP_POSTERIZE,
    CUTONE_STEP_AUTOCONTRAST,
    CUTONE_STEP_EQUALIZE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum cutone_step cutone_step;
#else
typedef uint32_t cutone_step;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The edges of a histogram's bins, ready for any stream of one device.
typedef struct cutone_levels cutone_levels;

// Where calls run. It keeps their scratch memory, so keep it for as long as its CUDA stream.
typedef struct cutone_stream cutone_stream;

// A look-up table, ready for any stream of one device.
typedef struct cutone_table cutone_table;

// What `cutone_clahe_video` remembers from frame to frame.
typedef struct cutone_video cutone_video;

// Samples along up to `CUTONE_MOST_AXES` axes, none of which overlap.
typedef struct {
    // The sample whose indices are all 0.
    void *data;
    cutone_memory memory;
    cutone_type type;
    size_t axes;
    size_t shape[CUTONE_MOST_AXES];
    // The bytes from one index of each axis to the next.
    ptrdiff_t strides[CUTONE_MOST_AXES];
    // Of a source, a capital for each axis: H is rows, W columns, C channels, D the slices of a volume, and any other but X, Y
    // and Z separate pictures. NULL is "W", "HW", "HWC" or "NHWC". The call's other arrays follow it.
    const char *layout;
} cutone_array;

// A list on the host. Where it serves channels, it has one number for all of them, or one for each.
typedef struct {
    const double *values;
    size_t count;
} cutone_numbers;

// An array, or if that is NULL, numbers.
typedef struct {
    const cutone_array *array;
    cutone_numbers numbers;
} cutone_operand;

// The values that stand for black and white. By default a stretch takes the extremes, and CLAHE leaves outliers out.
//
// Like all settings it starts with its `sizeof`, so that it can grow, and every other member is 0 by default.
typedef struct {
    size_t size;
    // Two numbers, or a result of `cutone_tone_range`. Without them, the members below find the range.
    cutone_operand ends;
    // A low and a high percentile, for all channels or for each in turn.
    cutone_numbers percents;
    bool joint_channels;
    bool joint_frames;
    // Which channels are counted. An operation's own `alpha` overrules it.
    cutone_alpha alpha;
} cutone_range;

typedef struct {
    size_t size;
    // 0 clips nothing.
    double clip_limit;
    // 8 by 8 if both are 0.
    size_t tiles_across;
    size_t tiles_down;
    cutone_color color;
    cutone_alpha alpha;
    // The samples have so many bits, or all of their type's, above the lowest `shift`.
    uint32_t bits;
    uint32_t shift;
} cutone_clahe_settings;

typedef struct {
    size_t size;
    // 0 clips nothing.
    double clip_limit;
    // 8 by 8 if both are 0.
    size_t tiles_across;
    size_t tiles_down;
    // Along the slices of a volume. With 0 each has its own tiles.
    size_t tiles_deep;
    // 256 by default.
    size_t bins;
    cutone_color color;
    cutone_alpha alpha;
} cutone_continuous_settings;

typedef struct {
    size_t size;
    // By the rule of Pillow and torchvision, and not OpenCV's.
    bool pillow;
    cutone_alpha alpha;
} cutone_equalize_settings;

typedef struct {
    size_t size;
    // What the two ends of the range become. By default they are 0 and the type's greatest value, or 1 in floats.
    cutone_numbers to;
    // Values beyond the range pass those ends.
    bool unclipped;
    cutone_alpha alpha;
} cutone_stretch_settings;

typedef struct {
    size_t size;
    // Selects the reference's pixels.
    const cutone_array *reference_mask;
    cutone_alpha alpha;
} cutone_match_settings;

typedef struct {
    size_t size;
    // Up to eight for all pictures.
    const cutone_step *steps;
    size_t step_count;
    // In their place, an array of integers with a row of them for each picture.
    const cutone_array *step_rows;
    // A number for each step, or an array of floats with a row of them for each picture.
    cutone_operand amounts;
    // With either, the result is `(tone - mean) / deviation` in a float, where tones run from 0 to 1.
    cutone_numbers mean;
    cutone_numbers deviation;
    cutone_alpha alpha;
} cutone_adjust_settings;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// An image of interleaved channels, whose rows start `pitch` bytes apart. Its axes are HWC, or HW for one channel.
cutone_array cutone_image(void *data,
                          cutone_memory memory,
                          cutone_type type,
                          size_t width,
                          size_t height,
                          size_t channels,
                          size_t pitch);

// Counts each value of 8 or 16 bits. Like every histogram, `dst` is of i32 and has the source's axes of pictures, then its
// channels if it has that axis, and then the bins.
cutone_status cutone_calc_hist(const cutone_stream *stream,
                               const cutone_array *src,
                               const cutone_array *mask,
                               const cutone_array *dst);

// Counts in even bins from `lower` to below `upper`.
cutone_status cutone_hist_even(const cutone_stream *stream,
                               const cutone_array *src,
                               const cutone_array *mask,
                               const cutone_array *dst,
                               size_t bins,
                               double lower,
                               double upper);

// Writes `count` levels from `lower` to `upper` on the host, by NPP's rule.
cutone_status cutone_even_levels(int32_t *levels, size_t count, int32_t lower, int32_t upper);

// From a row of `edges` of i32, f32 or f64, or a row for each channel. It waits for those on a GPU.
cutone_status cutone_levels_create(const cutone_stream *stream, const cutone_array *edges, cutone_levels **created);

void cutone_levels_destroy(cutone_levels *levels);

// Counts from each level to below the next.
cutone_status cutone_hist_range(const cutone_stream *stream,
                                const cutone_array *src,
                                const cutone_array *mask,
                                const cutone_array *dst,
                                const cutone_levels *levels);

// Exact percentiles, which must not fall. `dst` has the source's type and axes, without D and H, and with the percents along W.
cutone_status cutone_percentiles(const cutone_stream *stream,
                                 const cutone_array *src,
                                 const cutone_array *mask,
                                 const cutone_array *dst,
                                 cutone_numbers percents);

// The two ends that a `range` finds, in the shape of two percentiles. They are f32, or f64 for that type and integers of over 16 bits.
cutone_status cutone_tone_range(const cutone_stream *stream,
                                const cutone_array *src,
                                const cutone_array *mask,
                                const cutone_array *dst,
                                const cutone_range *range);

// Six f64 in place of a histogram's bins: the count, the minimum, the maximum, the sum, the mean and the deviation.
cutone_status cutone_statistics(const cutone_stream *stream,
                                const cutone_array *src,
                                const cutone_array *mask,
                                const cutone_array *dst);

// Otsu's level in the source's type, for each picture and channel.
cutone_status cutone_otsu_threshold(const cutone_stream *stream,
                                    const cutone_array *src,
                                    const cutone_array *mask,
                                    const cutone_array *dst);

// The mean of the pictures, as one of f32.
cutone_status cutone_mean_of_frames(const cutone_stream *stream, const cutone_array *src, const cutone_array *dst);

// `src + other`, rounded and clamped. Here and below, pixels outside a mask keep what `dst` holds.
cutone_status cutone_add(const cutone_stream *stream,
                         const cutone_array *src,
                         const cutone_array *mask,
                         const cutone_array *dst,
                         cutone_operand other);

// `src - other`
cutone_status cutone_subtract(const cutone_stream *stream,
                              const cutone_array *src,
                              const cutone_array *mask,
                              const cutone_array *dst,
                              cutone_operand other);

// `minuend - src`
cutone_status cutone_subtract_from_scalar(const cutone_stream *stream,
                                          const cutone_array *src,
                                          const cutone_array *mask,
                                          const cutone_array *dst,
                                          cutone_numbers minuend);

// `src * scale * other`
cutone_status cutone_multiply(const cutone_stream *stream,
                              const cutone_array *src,
                              const cutone_array *mask,
                              const cutone_array *dst,
                              cutone_operand other,
                              double scale);

// `src * scale / other`. A zero divisor gives 0, or with `ieee` the stored infinity or NaN.
cutone_status cutone_divide(const cutone_stream *stream,
                            const cutone_array *src,
                            const cutone_array *dst,
                            cutone_operand other,
                            double scale,
                            bool ieee);

// `dividend * scale / src`, likewise.
cutone_status cutone_divide_scalar_by(const cutone_stream *stream,
                                      const cutone_array *src,
                                      const cutone_array *dst,
                                      cutone_numbers dividend,
                                      double scale,
                                      bool ieee);

// Divides every channel by one `plane` of f32.
cutone_status cutone_divide_by_plane(const cutone_stream *stream,
                                     const cutone_array *src,
                                     const cutone_array *dst,
                                     const cutone_array *plane);

// The distance between `src` and `other`.
cutone_status cutone_absdiff(const cutone_stream *stream,
                             const cutone_array *src,
                             const cutone_array *mask,
                             const cutone_array *dst,
                             cutone_operand other);

// The lesser of the two.
cutone_status cutone_min(const cutone_stream *stream,
                         const cutone_array *src,
                         const cutone_array *mask,
                         const cutone_array *dst,
                         cutone_operand other);

// The greater of the two.
cutone_status cutone_max(const cutone_stream *stream,
                         const cutone_array *src,
                         const cutone_array *mask,
                         const cutone_array *dst,
                         cutone_operand other);

// A number stands for its bits in the source's type, of which it must be a value.
cutone_status cutone_bitwise_and(const cutone_stream *stream,
                                 const cutone_array *src,
                                 const cutone_array *mask,
                                 const cutone_array *dst,
                                 cutone_operand other);

cutone_status cutone_bitwise_or(const cutone_stream *stream,
                                const cutone_array *src,
                                const cutone_array *mask,
                                const cutone_array *dst,
                                cutone_operand other);

cutone_status cutone_bitwise_xor(const cutone_stream *stream,
                                 const cutone_array *src,
                                 const cutone_array *mask,
                                 const cutone_array *dst,
                                 cutone_operand other);

cutone_status cutone_bitwise_not(const cutone_stream *stream,
                                 const cutone_array *src,
                                 const cutone_array *mask,
                                 const cutone_array *dst);

// `src * alpha + other * beta + gamma`
cutone_status cutone_add_weighted(const cutone_stream *stream,
                                  const cutone_array *src,
                                  const cutone_array *mask,
                                  const cutone_array *dst,
                                  double alpha,
                                  cutone_operand other,
                                  double beta,
                                  double gamma);

// `(src - dark) * gain / (flat - dark)`
cutone_status cutone_flat_field(const cutone_stream *stream,
                                const cutone_array *src,
                                const cutone_array *dst,
                                const cutone_array *dark,
                                const cutone_array *flat,
                                cutone_numbers gain);

// `src * alpha + beta`
cutone_status cutone_convert_scale(const cutone_stream *stream,
                                   const cutone_array *src,
                                   const cutone_array *dst,
                                   cutone_numbers alpha,
                                   cutone_numbers beta);

// Bytes that are 255 where `src > level`, and else 0.
cutone_status cutone_threshold(const cutone_stream *stream,
                               const cutone_array *src,
                               const cutone_array *dst,
                               cutone_operand level);

// Between any strides, which splits and merges channels, and between the host and a GPU.
cutone_status cutone_copy(const cutone_stream *stream,
                          const cutone_array *src,
                          const cutone_array *mask,
                          const cutone_array *dst);

// Sets the pixels of `dst` to a `value` of its type.
cutone_status cutone_fill(const cutone_stream *stream,
                          const cutone_array *mask,
                          const cutone_array *dst,
                          cutone_numbers value);

// Makes the channels of `dst` from these `channels` of the source.
cutone_status cutone_pick_channels(const cutone_stream *stream,
                                   const cutone_array *src,
                                   const cutone_array *dst,
                                   const size_t *channels,
                                   size_t count);

// Converts bytes by OpenCV's formulas.
cutone_status cutone_convert_color(const cutone_stream *stream,
                                   const cutone_array *src,
                                   const cutone_array *dst,
                                   cutone_model from,
                                   cutone_model to);

// The message of this thread's latest call that failed, which lasts until its next one. It is never null.
const char *cutone_last_error(void);

// The number of usable GPUs, which is 0 without a driver.
size_t cutone_cuda_count(void);

// Finds the GPU whose memory has this `address`.
cutone_status cutone_cuda_ordinal(const void *address, size_t *ordinal);

// Waits for a `cudaStream_t` or `CUstream` of any GPU, as before the CPU reads what it downloads. NULL is the default stream of the
// thread's current GPU, if it has one.
cutone_status cutone_cuda_synchronize(void *cuda_stream);

// For the CPU, where a call returns when its work is done.
cutone_status cutone_stream_cpu(cutone_stream **created);

// For a `cudaStream_t` or `CUstream` of the GPU's primary context, or NULL for its legacy default stream. Destroy this one first.
cutone_status cutone_stream_cuda(size_t ordinal,
                                 void *cuda_stream,
                                 cutone_stream **created);

// Its work goes on. Like the other `destroy` functions it takes NULL, and no other call may be using the object.
void cutone_stream_destroy(cutone_stream *stream);

// Waits for all work on the stream.
cutone_status cutone_synchronize(const cutone_stream *stream);

// Waits for cutone's work on the stream's device, and frees its scratch and pooled memory there.
cutone_status cutone_trim(const cutone_stream *stream);

// CLAHE of u8 or u16, with OpenCV's bytes.
cutone_status cutone_clahe(const cutone_stream *stream,
                           const cutone_array *src,
                           const cutone_array *mask,
                           const cutone_array *dst,
                           const cutone_clahe_settings *settings);

// CLAHE of any type, to u8, u16 or a float.
cutone_status cutone_clahe_continuous(const cutone_stream *stream,
                                      const cutone_array *src,
                                      const cutone_array *mask,
                                      const cutone_array *dst,
                                      const cutone_range *range,
                                      const cutone_continuous_settings *settings);

// Each frame moves the range and the tables by the share `smoothing`, from above 0 to 1.
cutone_status cutone_video_create(const cutone_continuous_settings *settings, float smoothing, cutone_video **created);

// Forgets the frames so far, as at a cut.
cutone_status cutone_video_reset(const cutone_video *video);

void cutone_video_destroy(cutone_video *video);

// `cutone_clahe_continuous` of the next frames of a video, without flicker.
cutone_status cutone_clahe_video(const cutone_stream *stream,
                                 const cutone_array *src,
                                 const cutone_array *mask,
                                 const cutone_array *dst,
                                 const cutone_range *range,
                                 const cutone_video *video);

// Equalises each channel. Floats keep their type, integers of 8 bits give u8, and the others u16.
cutone_status cutone_equalize(const cutone_stream *stream,
                              const cutone_array *src,
                              const cutone_array *mask,
                              const cutone_array *dst,
                              const cutone_equalize_settings *settings);

// Maps a range linearly onto u8, u16 or a float.
cutone_status cutone_stretch(const cutone_stream *stream,
                             const cutone_array *src,
                             const cutone_array *mask,
                             const cutone_array *dst,
                             const cutone_range *range,
                             const cutone_stretch_settings *settings);

// Gives the source the tones and the type of a `reference` of any size. Beside 8 or 16 bits, one of wider integers is a histogram.
cutone_status cutone_match_histogram(const cutone_stream *stream,
                                     const cutone_array *src,
                                     const cutone_array *mask,
                                     const cutone_array *dst,
                                     const cutone_array *reference,
                                     const cutone_match_settings *settings);

// Copies the `entries`, which are of any type and have the axes W or WC.
cutone_status cutone_table_create(const cutone_stream *stream, const cutone_array *entries, cutone_table **created);

void cutone_table_destroy(cutone_table *table);

// Replaces integers of 8 or 16 bits by their entries.
cutone_status cutone_look_up(const cutone_stream *stream,
                             const cutone_array *src,
                             const cutone_array *dst,
                             const cutone_table *table);

// Runs a chain of steps on u8, u16 or floats. In an array on a GPU, an unknown step or a bad amount is left out.
cutone_status cutone_adjust(const cutone_stream *stream,
                            const cutone_array *src,
                            const cutone_array *mask,
                            const cutone_array *dst,
                            const cutone_adjust_settings *settings);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* CUTONE_H */
