# OpenCV is the yardstick here, and nothing else in the project uses it. Debian's packages of single
# modules carry no CMake files, so the parts are found by name.
find_path(KEEL_OPENCV_INCLUDE opencv2/video/tracking.hpp PATH_SUFFIXES opencv4 REQUIRED)
add_executable(keel_bench tracker_bench.cpp)
target_include_directories(keel_bench SYSTEM PRIVATE ${KEEL_OPENCV_INCLUDE})
target_link_libraries(keel_bench PRIVATE keel keel_internal)
foreach(module core imgcodecs imgproc video)
  find_library(KEEL_OPENCV_${module} opencv_${module} REQUIRED)
  target_link_libraries(keel_bench PRIVATE ${KEEL_OPENCV_${module}})
endforeach()
