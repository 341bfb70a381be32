# For tests that run whole programs. Linking it also builds everything that `warpscope run` needs.
add_library(warpscope_test_support STATIC EXCLUDE_FROM_ALL end_to_end.cpp)
warpscope_compile_options(warpscope_test_support)
target_link_libraries(warpscope_test_support PUBLIC warpscope_system warpscope_report)
target_compile_definitions(warpscope_test_support PRIVATE WARPSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(warpscope_test_support warpscope_program warpscope_passes warpscope_shared)
