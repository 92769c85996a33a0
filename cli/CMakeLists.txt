find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
add_library(keel_cli STATIC ${sources})
target_include_directories(keel_cli PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(keel_cli PUBLIC keel fmt::fmt nlohmann_json::nlohmann_json Eigen3::Eigen)
# The linker may keep either side's copy of an Eigen template, so both sides must compile it alike.
target_compile_definitions(keel_cli PUBLIC EIGEN_DONT_VECTORIZE)
