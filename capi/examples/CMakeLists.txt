cmake_minimum_required(VERSION 3.16)
project(cutone_examples LANGUAGES C CXX)
find_package(cutone 0.2 REQUIRED)
find_package(OpenCV REQUIRED COMPONENTS core)

add_executable(clahe clahe.c)
target_link_libraries(clahe cutone::cutone)

add_executable(drop_in drop_in.cpp)
target_compile_features(drop_in PRIVATE cxx_std_14)
target_link_libraries(drop_in cutone::cutone opencv_core)
