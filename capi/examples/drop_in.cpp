// A program for cv::cuda, with one line changed.
#include <iostream>

#include <cutone/opencv.hpp>

namespace gpu = cutone::cuda;  // was cv::cuda

template <typename Matrix>
Matrix enhanced_counts(const Matrix& frame) {
    Matrix enhanced, counts;
    gpu::createCLAHE(2.0, cv::Size(8, 8))->apply(frame, enhanced);
    gpu::calcHist(enhanced, counts);
    return counts;
}

int main() {
    cv::Mat frame(480, 640, CV_8UC1), counts;
    cv::randu(frame, 100, 123);
    // Only an OpenCV that was built for CUDA can allocate a GpuMat.
    if (gpu::getCudaEnabledDeviceCount() > 0) {
        enhanced_counts(gpu::GpuMat(frame)).download(counts);
    } else {
        counts = enhanced_counts(frame);
    }
    std::cout << "23 levels have become " << cv::countNonZero(counts) << '\n';
}
