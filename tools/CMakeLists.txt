# The archive is named as a file, because CMake would add the C++ runtime for the target.
add_executable(keel_replay replay.c)
target_include_directories(keel_replay PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(keel_replay PRIVATE $<TARGET_FILE:keel> m)
add_dependencies(keel_replay keel)
