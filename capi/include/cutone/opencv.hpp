// The tone operations of cv::cuda, with CPU OpenCV's results. Write `cutone::cuda` for `cv::cuda`.
//
// A call with any GpuMat runs on that matrix's GPU, and one with only cv::Mat on the CPU. An error is a cv::Exception, and
// leaves the outputs as they were. It needs only OpenCV's core.
#ifndef CUTONE_OPENCV_HPP
#define CUTONE_OPENCV_HPP

#include <atomic>

#if __has_include(<opencv2/imgproc.hpp>)
#include <opencv2/imgproc.hpp>
#define CUTONE_CLAHE_BASE cv::CLAHE
#else
#define CUTONE_CLAHE_BASE cv::Algorithm
#endif

#include "opencv_matrices.hpp"

namespace cutone {
namespace cuda {

// Which of these override differs between OpenCV's versions, so none is marked.
class CLAHE : public CUTONE_CLAHE_BASE {
public:
    void apply(cv::InputArray src, cv::OutputArray dst) { apply(src, dst, StreamRef()); }

    void apply(cv::InputArray src, cv::OutputArray dst, StreamRef stream) {
        detail::require(grid_.width > 0 && grid_.height > 0 && shift_ >= 0, "the grid must have tiles, and the shift no sign");
        cutone_clahe_settings settings{};
        settings.size = sizeof settings;
        settings.clip_limit = clip_limit_;
        settings.tiles_across = static_cast<size_t>(grid_.width);
        settings.tiles_down = static_cast<size_t>(grid_.height);
        settings.shift = static_cast<uint32_t>(shift_);
        detail::map(detail::input(src), {}, {}, dst, -1, stream, [&](const detail::Place& place, auto from, auto mask, auto to) {
            device_ = place.device;
            return cutone_clahe(place, from, mask, to, &settings);
        });
    }

    void setClipLimit(double clipLimit) { clip_limit_ = clipLimit; }
    double getClipLimit() const { return clip_limit_; }
    void setTilesGridSize(cv::Size tileGridSize) { grid_ = tileGridSize; }
    cv::Size getTilesGridSize() const { return grid_; }
    void setBitShift(int bitShift) { shift_ = bitShift; }
    int getBitShift() const { return shift_; }

    // Frees cutone's scratch memory on the device of the latest call.
    void collectGarbage() { detail::check(cutone_trim(detail::Place::default_stream(device_))); }

private:
    double clip_limit_ = 40;
    cv::Size grid_{8, 8};
    int shift_ = 0;
    std::atomic<size_t> device_{detail::Place::CPU};
};

inline cv::Ptr<CLAHE> createCLAHE(double clipLimit = 40.0, cv::Size tileGridSize = cv::Size(8, 8)) {
    const cv::Ptr<CLAHE> clahe = cv::makePtr<CLAHE>();
    clahe->setClipLimit(clipLimit);
    clahe->setTilesGridSize(tileGridSize);
    return clahe;
}

inline void equalizeHist(cv::InputArray src, cv::OutputArray dst, StreamRef stream = {}) {
    detail::map(detail::input(src), {}, {}, dst, -1, stream, [](cutone_stream* place, auto from, auto mask, auto to) {
        return cutone_equalize(place, from, mask, to, nullptr);
    });
}

inline void calcHist(cv::InputArray src, cv::InputArray mask, cv::OutputArray hist, StreamRef stream = {}) {
    const detail::Matrix image = detail::input(src);
    const int bins = CV_ELEM_SIZE1(image.type()) == 2 ? 65536 : 256;
    detail::count(image, 0, 1, detail::Matrix(mask), hist, bins, stream, cutone_calc_hist);
}

inline void calcHist(cv::InputArray src, cv::OutputArray hist, StreamRef stream = {}) {
    cuda::calcHist(src, cv::noArray(), hist, stream);
}

inline void histEven(cv::InputArray src, cv::OutputArray hist, int histSize, int lowerLevel, int upperLevel,
                     StreamRef stream = {}) {
    detail::hist_even(detail::input(src), 0, 1, hist, histSize, lowerLevel, upperLevel, stream);
}

// `M` is GpuMat or cv::Mat.
template <typename M>
void histEven(cv::InputArray src, M hist[4], const int histSize[4], const int lowerLevel[4], const int upperLevel[4],
              StreamRef stream = {}) {
    const detail::Matrix image = detail::input(src);
    // Bad settings of a later channel must leave the earlier ones unwritten.
    for (int channel = 0; channel < 4; ++channel) {
        cv::Mat unused;
        cuda::histEven(cv::Mat::zeros(1, 1, CV_8U), unused, histSize[channel], lowerLevel[channel], upperLevel[channel]);
    }
    for (int channel = 0; channel < 4; ++channel) {
        detail::hist_even(image, channel, 4, hist[channel], histSize[channel], lowerLevel[channel], upperLevel[channel], stream);
    }
}

// It waits for the stream, to read and check the levels.
inline void histRange(cv::InputArray src, cv::OutputArray hist, cv::InputArray levels, StreamRef stream = {}) {
    detail::Levels(levels, stream).count(detail::input(src), 0, 1, hist, stream);
}

template <typename M>
void histRange(cv::InputArray src, M hist[4], const M levels[4], StreamRef stream = {}) {
    const detail::Matrix image = detail::input(src);
    const detail::Levels all[] = {{levels[0], stream}, {levels[1], stream}, {levels[2], stream}, {levels[3], stream}};
    for (int channel = 0; channel < 4; ++channel) all[channel].count(image, channel, 4, hist[channel], stream);
}

inline void evenLevels(cv::OutputArray levels, int nLevels, int lowerLevel, int upperLevel, StreamRef stream = {}) {
    detail::require(nLevels >= 2 && nLevels <= 65537, "there must be 2 to 65537 levels");
    cv::Mat row(1, nLevels, CV_32SC1);
    detail::check(cutone_even_levels(row.ptr<int32_t>(), row.total(), lowerLevel, upperLevel));
    detail::map(detail::input(row), {}, {}, levels, -1, stream, cutone_copy);
}

class LookUpTable : public cv::Algorithm {
public:
    explicit LookUpTable(cv::InputArray lut) {
        const detail::Matrix given = detail::input(lut);
        detail::require(given.size().area() == 256 && CV_MAT_DEPTH(given.type()) == CV_8U, "a table has 256 pixels of CV_8U");
        detail::map(given, {}, {}, entries_, -1, {}, cutone_copy);
        entries_ = entries_.reshape(0, 1);
    }

    void transform(cv::InputArray src, cv::OutputArray dst, StreamRef stream = {}) {
        const detail::Matrix image = detail::input(src);
        detail::require(CV_MAT_DEPTH(image.type()) == CV_8U, "a table is for images of CV_8U");
        detail::map(image, {}, {}, dst, -1, stream, [&](const detail::Place& place, auto from, auto, auto to) {
            return cutone_look_up(place, from, to, table_at(place));
        });
    }

private:
    const cutone_table* table_at(const detail::Place& place) {
        const std::lock_guard<std::mutex> guard(mutex_);
        std::shared_ptr<cutone_table>& table = tables_[place.device];
        if (!table) {
            const cutone_array row = detail::Matrix(entries_).row();
            cutone_table* made = nullptr;
            detail::check(cutone_table_create(place, &row, &made));
            table.reset(made, cutone_table_destroy);
        }
        return table.get();
    }

    cv::Mat entries_;
    std::mutex mutex_;
    std::map<size_t, std::shared_ptr<cutone_table>> tables_;
};

inline cv::Ptr<LookUpTable> createLookUpTable(cv::InputArray lut) { return cv::Ptr<LookUpTable>(new LookUpTable(lut)); }

// Either may be a scalar, and four channels may be divided by one of CV_32F. A zero divisor gives 0.
inline void divide(cv::InputArray src1, cv::InputArray src2, cv::OutputArray dst, double scale = 1, int dtype = -1,
                   StreamRef stream = {}) {
    const detail::Terms terms(src1, src2);
    const cutone_operand other = terms.operand();
    const bool by_plane = other.array && terms.image.channels() == 4 && terms.other.type() == CV_32FC1;
    detail::require(!by_plane || scale == 1, "a division by a plane takes no scale");
    if (dtype < 0 && dst.fixedType()) dtype = dst.type();
    detail::map(terms.image, terms.other, {}, dst, dtype < 0 ? -1 : CV_MAT_DEPTH(dtype), stream,
                [&](cutone_stream* place, auto from, auto, auto to) {
                    return by_plane                ? cutone_divide_by_plane(place, from, to, other.array)
                           : terms.is_scalar_first ? cutone_divide_scalar_by(place, from, to, other.numbers, scale, false)
                                                   : cutone_divide(place, from, to, other, scale, false);
                });
}

inline void bitwise_and(cv::InputArray src1, cv::InputArray src2, cv::OutputArray dst, cv::InputArray mask = cv::noArray(),
                        StreamRef stream = {}) {
    detail::bitwise(cutone_bitwise_and, src1, src2, dst, mask, stream);
}

inline void bitwise_or(cv::InputArray src1, cv::InputArray src2, cv::OutputArray dst, cv::InputArray mask = cv::noArray(),
                       StreamRef stream = {}) {
    detail::bitwise(cutone_bitwise_or, src1, src2, dst, mask, stream);
}

inline void bitwise_xor(cv::InputArray src1, cv::InputArray src2, cv::OutputArray dst, cv::InputArray mask = cv::noArray(),
                        StreamRef stream = {}) {
    detail::bitwise(cutone_bitwise_xor, src1, src2, dst, mask, stream);
}

inline void bitwise_not(cv::InputArray src, cv::OutputArray dst, cv::InputArray mask = cv::noArray(), StreamRef stream = {}) {
    detail::map(detail::input(src), {}, detail::Matrix(mask), dst, -1, stream, cutone_bitwise_not);
}

}  // namespace cuda
}  // namespace cutone

#undef CUTONE_CLAHE_BASE
#endif
