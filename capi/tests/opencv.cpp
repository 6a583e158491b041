// cutone/opencv.hpp beside CPU OpenCV: on cv::Mat, and with the argument `gpu` on GpuMat too.
#include <functional>
#include <string>
#include <thread>
#include <vector>

// A program's own names must not disturb the header.
struct Stream {};

#include <cutone/opencv.hpp>
#include <opencv2/imgproc.hpp>

#include "gpu.h"

namespace gpu = cutone::cuda;
using cv::Mat;

namespace {

cv::RNG random_numbers(1);

// An odd crop of a larger matrix. Divisors have no zeros, where the two libraries differ on purpose.
Mat picture(int type, double low = 1, double high = 120, cv::Size size = {131, 67}) {
    Mat whole(size + cv::Size(8, 5), type);
    random_numbers.fill(whole, cv::RNG::UNIFORM, low, high);
    return whole(cv::Rect({3, 2}, size));
}

bool equal(const Mat& a, const Mat& b) {
    if (a.type() != b.type() || a.size() != b.size()) return false;
    const Mat whole_a = a.clone(), whole_b = b.clone();
    return memcmp(whole_a.data, whole_b.data, a.total() * a.elemSize()) == 0;
}

struct OnHost {
    using Matrix = Mat;
    gpu::StreamRef stream;

    Mat put(const Mat& host) const {
        Mat crop = picture(host.type(), 0, 1, host.size());
        host.copyTo(crop);
        return crop;
    }
    Mat output(const Mat&) const { return Mat(); }
    Mat get(const Mat& matrix) const { return matrix; }
};

// Matrices over memory of the test's own, since an OpenCV without CUDA allocates none.
struct OnGpu {
    using Matrix = gpu::GpuMat;
    gpu::StreamRef stream;
    char* ballast;

    // The pixels arrive late, so a call that ignores the stream reads others.
    Matrix put(const Mat& host) const {
        size_t pitch;
        const cv::Size size = host.size() + cv::Size(3, 1);
        const size_t rows = static_cast<size_t>(size.height), columns = static_cast<size_t>(size.width);
        char* memory = gpu_rows(columns * host.elemSize(), 2 * rows, &pitch);
        std::vector<char> bytes(pitch * rows);
        const cv::Rect crop({3, 1}, host.size());
        host.copyTo(Mat(size, host.type(), bytes.data(), pitch)(crop));
        gpu_copy(memory + bytes.size(), bytes.data(), bytes.size(), stream.handle);
        if (stream.handle) gpu_hold_back(stream.handle, ballast);
        gpu_copy(memory, memory + bytes.size(), bytes.size(), stream.handle);
        return Matrix(size, host.type(), memory, pitch)(crop);
    }

    Matrix output(const Mat& like) const { return put(Mat::zeros(like.size(), like.type())); }

    Mat get(const Matrix& matrix) const {
        std::vector<char> bytes(matrix.step * static_cast<size_t>(matrix.rows));
        const size_t last_row = static_cast<size_t>(matrix.cols) * matrix.elemSize();
        gpu_copy(bytes.data(), matrix.data, bytes.size() - matrix.step + last_row, stream.handle);
        gpu_wait(stream.handle);
        return Mat(matrix.size(), matrix.type(), bytes.data(), matrix.step).clone();
    }
};

// `call(src, dst)` into a new matrix, into a cv::Mat, and where the result fits, in place.
template <typename Home, typename Call>
void expect(const Home& home, const Mat& src, const Mat& expected, int line, Call call) {
    auto source = home.put(src), dst = home.output(expected);
    Mat on_host;
    call(source, dst);
    call(source, on_host);
    bool is_right = equal(home.get(dst), expected) && equal(on_host, expected) && equal(home.get(source), src);
    if (src.type() == expected.type() && src.size() == expected.size()) {
        call(source, source);
        is_right = is_right && equal(home.get(source), expected);
    }
    if (!is_right) {
        fprintf(stderr, "line %d differs for %s\n", line, cv::typeToString(src.type()).c_str());
        exit(1);
    }
}
#define EXPECT(source, expected, call) expect(home, source, expected, __LINE__, [&](auto& src, auto& dst) { call; })

Mat counts(const Mat& image, const Mat& mask, const std::vector<int>& levels) {
    Mat found(1, static_cast<int>(levels.size()) - 1, CV_32S);
    for (size_t bin = 0; bin + 1 < levels.size(); ++bin) {
        const Mat inside = (image >= levels[bin]) & (image < levels[bin + 1]);
        found.at<int>(static_cast<int>(bin)) = cv::countNonZero(mask.empty() ? inside : Mat(inside & (mask != 0)));
    }
    return found;
}

template <typename Home>
void tones(const Home& home) {
    Mat expected;
    for (int type : {CV_8UC1, CV_16UC1}) {
        const Mat image = picture(type, 40, type == CV_8UC1 ? 200 : 50000);
        // cv::CLAHE pads a crop with its parent's pixels.
        cv::createCLAHE(2.0, {5, 3})->apply(image.clone(), expected);
        const cv::Ptr<gpu::CLAHE> clahe = gpu::createCLAHE();
        clahe->setClipLimit(2.0);
        clahe->setTilesGridSize({5, 3});
        CHECK(clahe->getClipLimit() == 2.0 && clahe->getTilesGridSize() == cv::Size(5, 3));
        EXPECT(image, expected, clahe->apply(src, dst, home.stream));
        const cv::Ptr<cv::CLAHE> base = clahe;
        if (!home.stream.handle) EXPECT(image, expected, base->apply(src, dst));
        base->collectGarbage();
    }
    const Mat gray = picture(CV_8UC1);
    cv::equalizeHist(gray, expected);
    EXPECT(gray, expected, gpu::equalizeHist(src, dst, home.stream));
    for (auto types : {std::make_pair(CV_8UC1, CV_8UC1), {CV_8UC3, CV_8UC1}, {CV_8UC3, CV_8UC3}}) {
        const Mat image = picture(types.first, 0, 256), table = picture(types.second, 0, 256, {256, 1}).clone();
        cv::LUT(image, table, expected);
        const auto placed = home.put(table);
        home.get(placed);
        const cv::Ptr<gpu::LookUpTable> look_up = gpu::createLookUpTable(placed);
        EXPECT(image, expected, look_up->transform(src, dst, home.stream));
    }
}

template <typename Home>
void histograms(const Home& home) {
    const Mat gray = picture(CV_8UC1), mask = picture(CV_8UC1, 0, 3);
    std::vector<int> each_value(257), even = {10, 35, 60, 85, 110}, uneven = {-5, 7, 8, 90};
    for (size_t value = 0; value < each_value.size(); ++value) each_value[value] = static_cast<int>(value);
    EXPECT(gray, counts(gray, {}, each_value), gpu::calcHist(src, dst, home.stream));
    EXPECT(gray, counts(gray, mask, each_value), gpu::calcHist(src, home.put(mask), dst, home.stream));
    EXPECT(gray, Mat(even).reshape(1, 1), (void)src; gpu::evenLevels(dst, 5, 10, 110, home.stream));
    for (int depth : {CV_8U, CV_16U, CV_16S, CV_32F}) {
        const Mat image = picture(depth), four = picture(CV_MAKETYPE(depth, 4));
        Mat levels, planes[4];
        Mat(uneven).reshape(1, 1).convertTo(levels, depth == CV_32F ? CV_32F : CV_32S);
        EXPECT(image, counts(image, {}, even), gpu::histEven(src, dst, 4, 10, 110, home.stream));
        EXPECT(image, counts(image, {}, uneven), gpu::histRange(src, dst, home.put(levels), home.stream));

        cv::split(four, planes);
        int bins[] = {4, 4, 1, 4}, lower[] = {10, 10, 10, 10}, upper[] = {110, 110, 35, 110};
        typename Home::Matrix by_even[4], by_levels[4], all_levels[4];
        for (int at = 0; at < 4; ++at) {
            by_even[at] = home.output(Mat(1, bins[at], CV_32S));
            by_levels[at] = home.output(Mat(1, 3, CV_32S));
            all_levels[at] = home.put(levels);
        }
        gpu::histEven(home.put(four), by_even, bins, lower, upper, home.stream);
        gpu::histRange(home.put(four), by_levels, all_levels, home.stream);
        for (int at = 0; at < 4; ++at) {
            CHECK(equal(home.get(by_even[at]), counts(planes[at], {}, even).colRange(0, bins[at])));
            CHECK(equal(home.get(by_levels[at]), counts(planes[at], {}, uneven)));
        }
    }
}

template <typename Home>
void arithmetic(const Home& home, int type) {
    const Mat a = picture(type), b = picture(type), mask = picture(CV_8UC1, 0, 3);
    const auto other = home.put(b), selected = home.put(mask);
    // With powers of two, OpenCV's versions all give the same quotients.
    const cv::Scalar scalar(2, 4, 0.5, 8), bits(3, 77.6, 300, -1);
    const auto none = cv::noArray();
    Mat expected;
    cv::divide(a, b, expected, 4);
    EXPECT(a, expected, gpu::divide(src, other, dst, 4, -1, home.stream));
    cv::divide(a, scalar, expected, 1, CV_32F);
    EXPECT(a, expected, gpu::divide(src, scalar, dst, 1, CV_32F, home.stream));
    cv::divide(a, 4.0, expected);
    EXPECT(a, expected, gpu::divide(src, 4.0, dst, 1, -1, home.stream));
    cv::divide(100.0, a, expected);
    EXPECT(a, expected, gpu::divide(100.0, src, dst, 1, -1, home.stream));
    cv::bitwise_and(a, b, expected);
    EXPECT(a, expected, gpu::bitwise_and(src, other, dst, none, home.stream));
    cv::bitwise_or(a, bits, expected);
    EXPECT(a, expected, gpu::bitwise_or(bits, src, dst, none, home.stream));
    cv::bitwise_not(a, expected);
    EXPECT(a, expected, gpu::bitwise_not(src, dst, none, home.stream));

    // Outside a mask, a destination is kept and a new one is zero.
    auto kept = home.put(b);
    Mat made;
    gpu::bitwise_xor(home.put(a), bits, kept, selected, home.stream);
    gpu::bitwise_not(home.put(a), made, selected, home.stream);
    cv::bitwise_xor(a, bits, expected = b.clone(), mask);
    CHECK(equal(home.get(kept), expected));
    cv::bitwise_not(a, expected = Mat::zeros(a.size(), type), mask);
    CHECK(equal(made, expected));

    if (type == CV_8UC4 || type == CV_16SC4) {
        cv::divide(a, 4.0, expected);
        EXPECT(a, expected, gpu::divide(src, home.put(Mat(a.size(), CV_32FC1, 4.0)), dst, 1, -1, home.stream));
    }
}

void refused(const std::function<void()>& call, const std::string& phrase) {
    std::string message;
    try {
        call();
    } catch (const cv::Exception& error) {
        message = error.err;
    }
    if (message.find(phrase) == std::string::npos) {
        fprintf(stderr, "expected '%s', but the error is '%s'\n", phrase.c_str(), message.c_str());
        exit(1);
    }
}

template <typename Home>
void refusals(const Home& home) {
    const Mat gray = picture(CV_8UC1), small = picture(CV_8UC1, 0, 9, {2, 2});
    auto image = home.put(gray);
    Mat dst = small.clone(), four[4];
    refused([&] { gpu::equalizeHist(typename Home::Matrix(), dst, home.stream); }, "empty");
    refused([&] { gpu::createCLAHE()->apply(home.put(picture(CV_32FC1)), dst, home.stream); }, "f32");
    refused([&] { gpu::createCLAHE(2, {0, 0})->apply(image, dst, home.stream); }, "grid");
    refused([&] { gpu::calcHist(home.put(picture(CV_8UC3)), dst, home.stream); }, "one channel");
    refused([&] { gpu::divide(image, home.put(small), dst, 1, -1, home.stream); }, "[2, 2]");
    refused([&] { gpu::bitwise_not(image, dst, home.put(picture(CV_32FC1)), home.stream); }, "mask");
    refused([&] { gpu::bitwise_not(image.colRange(0, 9), image.colRange(1, 10), cv::noArray(), home.stream); }, "overlap");
    refused([&] { gpu::createLookUpTable(small); }, "256");
    int bins[] = {4, 4, 4, 4}, lower[] = {0, 0, 0, 9}, upper[] = {8, 8, 8, 8};
    refused([&] { gpu::histEven(home.put(picture(CV_8UC4)), four, bins, lower, upper, home.stream); }, "upper end");
    refused([&] { gpu::equalizeHist(gpu::GpuMat(2, 2, CV_8UC1, small.data, 2), dst, home.stream); }, "GPU");
    CHECK(equal(dst, small) && equal(home.get(image), gray) && four[0].empty());
}

// The levels, the image and the counts may each lie anywhere.
template <typename Home>
void levels_apart(const Home& home) {
    const Mat gray = picture(CV_8UC1);
    int edges[] = {0, 50, 256}, counts[] = {cv::countNonZero(gray < 50), cv::countNonZero(gray >= 50)};
    const Mat levels(1, 3, CV_32SC1, edges), expected(1, 2, CV_32SC1, counts);
    auto there = home.output(expected);
    Mat here;
    gpu::histRange(gray, there, levels, home.stream);
    gpu::histRange(gray, here, home.put(levels), home.stream);
    CHECK(equal(home.get(there), expected) && equal(here, expected));
    refused([&] { gpu::histRange(gray, here, gray.row(0), home.stream); }, "i32, f32 or f64");
}

template <typename Home>
void check_all(const Home& home) {
    tones(home);
    histograms(home);
    levels_apart(home);
    for (int depth = CV_8U; depth <= CV_64F; ++depth) {
        for (int channels : {1, 3, 4}) arithmetic(home, CV_MAKETYPE(depth, channels));
    }
    refusals(home);
}

void other_outputs() {
    const Mat gray = picture(CV_8UC1);
    std::vector<int> listed;
    gpu::evenLevels(listed, 3, 0, 8);
    CHECK(listed == std::vector<int>({0, 4, 8}));
    Mat replaced = gray.clone(), expected;
    cv::divide(gray, 2.0, expected, 1, CV_32F);
    gpu::divide(replaced, 2.0, replaced, 1, CV_32F);
    CHECK(equal(replaced, expected));

    cv::Mat1f floats;
    gpu::divide(gray, 2.0, floats);
    CHECK(equal(floats, expected));
    cv::Mat1b bytes;
    refused([&] { gpu::calcHist(gray, bytes); }, "fixed type");
    const Mat deep = picture(CV_16UC1), before = deep.clone();
    refused([&] { gpu::bitwise_not(gray, deep.rowRange(0, deep.rows), gray); }, "fixed type");
    refused([&] { gpu::equalizeHist(gray, gray.rowRange(0, 2)); }, "another size");
    CHECK(bytes.empty() && equal(deep, before));
}

// A call with no GpuMat runs on the CPU, yet the stream may still be filling its pinned matrices.
void behind_a_download(CUstream_st* stream, char* ballast) {
    const Mat ones(1, 64, CV_8UC1, cv::Scalar(1));
    Mat pinned(1, 64, CV_8UC1, gpu_pinned(64)), found;
    const auto download = [&] {
        pinned = 0;
        gpu_hold_back(stream, ballast);
        gpu_copy(pinned.data, ballast, 64, stream);
    };
    const auto invert = [&] { gpu::bitwise_not(pinned, found, cv::noArray(), stream); };
    download();
    invert();
    CHECK(equal(found, ~ones));

    // The second level is zero until it has come.
    Mat levels(1, 2, CV_32SC1, pinned.data);
    pinned = 0;
    gpu_hold_back(stream, ballast);
    gpu_copy(levels.ptr<int>() + 1, ballast, sizeof(int), stream);
    gpu::histRange(ones, found, levels, stream);
    CHECK(found.at<int>(0) == 64);

    // A new thread has no context, and so no default stream.
    if (!stream) return;
    download();
    std::thread(invert).join();
    CHECK(equal(found, ~ones));
}

}  // namespace

int main(int count, char** arguments) {
    check_all(OnHost{});
    other_outputs();
    // The default stream needs no driver.
    Mat inverted;
    gpu::bitwise_not(Mat::zeros(1, 1, CV_8UC1), inverted, cv::noArray(), static_cast<CUstream_st*>(nullptr));
    CHECK(inverted.at<uchar>(0) == 255);
    if (count > 1 && std::string(arguments[1]) == "gpu") {
        gpu_start();
        size_t pitch;
        char* ballast = gpu_rows(1 << 15, BALLAST_BYTES >> 15, &pitch);
        check_all(OnGpu{{}, ballast});
        check_all(OnGpu{static_cast<CUstream_st*>(gpu_stream()), ballast});
        behind_a_download(nullptr, ballast);
        behind_a_download(static_cast<CUstream_st*>(gpu_stream()), ballast);
    }
    puts("passed");
}
