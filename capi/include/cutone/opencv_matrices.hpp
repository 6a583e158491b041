// How cutone/opencv.hpp reads OpenCV's matrices, creates its outputs, and finds the device of a call.
#ifndef CUTONE_OPENCV_MATRICES_HPP
#define CUTONE_OPENCV_MATRICES_HPP

#include <map>
#include <memory>
#include <mutex>

#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>

#include "../cutone.h"

struct CUstream_st;

namespace cutone {
namespace cuda {

using namespace cv::cuda;

// A cv::cuda::Stream or a cudaStream_t. On the default stream a call waits for its result, as OpenCV's do.
class StreamRef {
public:
    StreamRef() = default;
    StreamRef(cv::cuda::Stream& stream) : handle(stream.cudaPtr()), is_given(true) {}
    StreamRef(CUstream_st* stream) : handle(stream), is_given(true) {}

    void* handle = nullptr;
    bool is_given = false;
};

}  // namespace cuda

namespace detail {

inline void check(cutone_status status) {
    if (status == CUTONE_OK) return;
    CV_Error(status == CUTONE_INVALID_ARGUMENT ? cv::Error::StsBadArg
             : status == CUTONE_WRONG_TYPE     ? cv::Error::StsUnsupportedFormat
             : status == CUTONE_OUT_OF_MEMORY  ? cv::Error::StsNoMem
             : status == CUTONE_DEVICE_ERROR   ? cv::Error::GpuApiCallError
                                               : cv::Error::StsInternal,
             cutone_last_error());
}

inline void require(bool holds, const char* message) {
    if (!holds) CV_Error(cv::Error::StsBadArg, message);
}

// OpenCV's depths up to CV_16F have cutone's numbers. Those that version 5 adds do not.
inline cutone_type type_of(int depth) {
    if (depth == 11) return CUTONE_I64;
    if (depth == 12) return CUTONE_U32;
    if (depth > 8) CV_Error(cv::Error::StsUnsupportedFormat, "matrices of bool and of u64 are not supported");
    return static_cast<cutone_type>(depth);
}

// A matrix in either memory, which it keeps alive.
class Matrix {
public:
    Matrix() = default;
    explicit Matrix(cv::InputArray given) {
        if (given.isGpuMat()) {
            // `getGpuMat` throws in an OpenCV without CUDA.
            gpu = *static_cast<const cv::cuda::GpuMat*>(given.getObj());
        } else if (!given.empty()) {
            host = given.getMat();
            require(host.dims <= 2, "a matrix has more than two dimensions");
        }
    }

    bool on_gpu() const { return !gpu.empty(); }
    bool empty() const { return gpu.empty() && host.empty(); }
    int type() const { return on_gpu() ? gpu.type() : host.type(); }
    int channels() const { return CV_MAT_CN(type()); }
    cv::Size size() const { return on_gpu() ? gpu.size() : host.size(); }

    cutone_array array() const {
        const size_t columns = static_cast<size_t>(size().width), rows = static_cast<size_t>(size().height);
        return cutone_image(on_gpu() ? gpu.data : host.data, on_gpu() ? CUTONE_GPU : CUTONE_HOST,
                            type_of(CV_MAT_DEPTH(type())), columns, rows, static_cast<size_t>(channels()),
                            on_gpu() ? gpu.step : host.step[0]);
    }

    // Without the axis of its one row.
    cutone_array row() const {
        cutone_array flat = array();
        flat.axes -= 1;
        for (size_t axis = 0; axis < flat.axes; ++axis) {
            flat.shape[axis] = flat.shape[axis + 1];
            flat.strides[axis] = flat.strides[axis + 1];
        }
        return flat;
    }

    cutone_array channel(int index) const {
        cutone_array plane = array();
        plane.data = static_cast<char*>(plane.data) + index * plane.strides[2];
        plane.axes = 2;
        return plane;
    }

    cv::cuda::GpuMat gpu;
    cv::Mat host;
};

inline Matrix input(cv::InputArray given) {
    Matrix matrix(given);
    require(!matrix.empty(), "an input matrix is empty");
    return matrix;
}

// The caller's matrix if that fits. Otherwise a new one, which replaces it once it has been written.
class Output : public Matrix {
public:
    Output(cv::OutputArray given, cv::Size wanted, int type) : given_(given) {
        require(given.needed(), "an output is noArray()");
        const bool fits = !given.empty() && given.dims() <= 2 && given.size() == wanted && given.type() == type;
        require(!given.fixedType() || given.type() == type, "an output of a fixed type has another than the result");
        require(!given.fixedSize() || fits, "a constant output has another size or type than the result");
        is_new = !fits || given.isUMat();
        if (!is_new) {
            static_cast<Matrix&>(*this) = Matrix(given);
        } else if (given.isGpuMat()) {
            gpu = cv::cuda::GpuMat(wanted, type, static_cast<cv::cuda::GpuMat*>(given.getObj())->allocator);
        } else if (fits) {
            given.getMat().copyTo(host);
        } else {
            host = cv::Mat::zeros(wanted, type);
        }
    }

    void deliver() const {
        if (!is_new) return;
        if (on_gpu()) {
            *static_cast<cv::cuda::GpuMat*>(given_.getObj()) = gpu;
        } else if (given_.isMat() && !given_.fixedSize() && !given_.fixedType()) {
            given_.getMatRef() = host;
        } else {
            host.copyTo(given_);
        }
    }

    bool is_new;

private:
    cv::_OutputArray given_;
};

// Where one call runs.
class Place {
public:
    static constexpr size_t CPU = static_cast<size_t>(-1);

    Place(cuda::StreamRef stream, std::initializer_list<const Matrix*> matrices) {
        for (const Matrix* matrix : matrices) {
            if (device == CPU && matrix->on_gpu()) check(cutone_cuda_ordinal(matrix->gpu.data, &device));
        }
        if (device != CPU && stream.handle) {
            // Nothing tells when the caller destroys it, so it is not kept.
            check(cutone_stream_cuda(device, stream.handle, &stream_));
            adopted_.reset(stream_);
            return;
        }
        // A download may still be filling the matrices.
        if (device == CPU && stream.is_given) check(cutone_cuda_synchronize(stream.handle));
        stream_ = default_stream(device);
    }

    operator cutone_stream*() const { return stream_; }

    void finish(const Output& output) const {
        if (!adopted_) check(cutone_synchronize(stream_));
        output.deliver();
    }

    // They are never destroyed, since CUDA may end first.
    static cutone_stream* default_stream(size_t device) {
        const std::lock_guard<std::mutex> guard(defaults().first);
        cutone_stream*& stream = defaults().second[device];
        if (!stream) check(device == CPU ? cutone_stream_cpu(&stream) : cutone_stream_cuda(device, nullptr, &stream));
        return stream;
    }

    size_t device = CPU;

private:
    static std::pair<std::mutex, std::map<size_t, cutone_stream*>>& defaults() {
        static auto* const all = new std::pair<std::mutex, std::map<size_t, cutone_stream*>>;
        return *all;
    }

    cutone_stream* stream_ = nullptr;
    std::unique_ptr<cutone_stream, void (*)(cutone_stream*)> adopted_{nullptr, cutone_stream_destroy};
};

// Calls `run(place, src, mask, dst)` for a result of the source's size and this `depth`, or else the source's.
template <typename Run>
void map(const Matrix& src, const Matrix& other, const Matrix& mask, cv::OutputArray dst, int depth, cuda::StreamRef stream,
         Run run) {
    const Output result(dst, src.size(), depth < 0 ? src.type() : CV_MAKETYPE(depth, src.channels()));
    const Place place(stream, {&src, &other, &mask, &result});
    const cutone_array from = src.array(), selected = mask.array(), to = result.array();
    const double zero = 0;
    if (result.is_new && result.on_gpu() && !mask.empty()) check(cutone_fill(place, nullptr, &to, {&zero, 1}));
    check(run(place, &from, mask.empty() ? nullptr : &selected, &to));
    place.finish(result);
}

// Calls `run(place, src, mask, hist)` for a `channel` of an image that has so many `channels`.
template <typename Run>
void count(const Matrix& src, int channel, int channels, const Matrix& mask, cv::OutputArray hist, int bins,
           cuda::StreamRef stream, Run run) {
    require(src.channels() == channels, "a histogram is of one channel, and an array of them of four");
    require(bins >= 1 && bins <= 65536, "a histogram has 1 to 65536 bins");
    const Output result(hist, cv::Size(bins, 1), CV_32SC1);
    const Place place(stream, {&src, &mask, &result});
    const cutone_array from = src.channel(channel), selected = mask.array(), to = result.row();
    check(run(place, &from, mask.empty() ? nullptr : &selected, &to));
    place.finish(result);
}

inline void hist_even(const Matrix& src, int channel, int channels, cv::OutputArray hist, int bins, int lower, int upper,
                      cuda::StreamRef stream) {
    count(src, channel, channels, Matrix(), hist, bins, stream, [&](cutone_stream* place, auto from, auto mask, auto to) {
        return cutone_hist_even(place, from, mask, to, static_cast<size_t>(bins), lower, upper);
    });
}

// Checked levels. They wait on the host until a call tells on which device it counts.
class Levels {
public:
    Levels(cv::InputArray given, cuda::StreamRef stream) {
        const Matrix edges = input(given);
        require(edges.size().height == 1 && edges.channels() == 1, "levels must be one row of one channel");
        map(edges, {}, {}, edges_, -1, stream, cutone_copy);
        made_for(Place::default_stream(Place::CPU));
    }

    void count(const Matrix& src, int channel, int channels, cv::OutputArray hist, cuda::StreamRef stream) const {
        detail::count(src, channel, channels, Matrix(), hist, edges_.cols - 1, stream,
                      [&](cutone_stream* place, auto from, auto mask, auto to) {
                          return cutone_hist_range(place, from, mask, to, made_for(place).get());
                      });
    }

private:
    std::shared_ptr<cutone_levels> made_for(cutone_stream* place) const {
        const cutone_array row = Matrix(edges_).row();
        cutone_levels* made = nullptr;
        check(cutone_levels_create(place, &row, &made));
        return {made, cutone_levels_destroy};
    }

    cv::Mat edges_;
};

// Two operands, of which one may be a cv::Scalar or a number. A number is for all channels.
class Terms {
public:
    Terms(cv::InputArray first, cv::InputArray second)
        : is_scalar_first(first.isMatx()), image(input(is_scalar_first ? second : first)) {
        cv::InputArray given = is_scalar_first ? first : second;
        require(!(first.isMatx() && second.isMatx()), "one of the operands must be a matrix");
        if (!given.isMatx()) {
            other = input(given);
            array_ = other.array();
            return;
        }
        require(given.total() <= 4 && image.channels() <= 4, "a scalar serves at most four channels");
        cv::Mat listed(given.size(), CV_64F, scalar_.val);
        given.getMat().convertTo(listed, CV_64F);
        if (given.total() == 1) scalar_ = cv::Scalar::all(scalar_[0]);
    }

    // Rounds and clamps the scalar to values of the image's type.
    void saturate() {
        cv::Mat wide(1, 4, CV_64F, scalar_.val), narrow;
        wide.convertTo(narrow, CV_MAT_DEPTH(image.type()));
        narrow.convertTo(wide, CV_64F);
    }

    cutone_operand operand() const {
        return {other.empty() ? nullptr : &array_, {scalar_.val, static_cast<size_t>(image.channels())}};
    }

    bool is_scalar_first;
    Matrix image, other;

private:
    cutone_array array_{};
    cv::Scalar scalar_;
};

inline void bitwise(decltype(cutone_bitwise_and)* function, cv::InputArray src1, cv::InputArray src2, cv::OutputArray dst,
                    cv::InputArray mask, cuda::StreamRef stream) {
    Terms terms(src1, src2);
    terms.saturate();
    map(terms.image, terms.other, Matrix(mask), dst, -1, stream, [&](cutone_stream* place, auto from, auto selected, auto to) {
        return function(place, from, selected, to, terms.operand());
    });
}

}  // namespace detail

}  // namespace cutone

#endif
