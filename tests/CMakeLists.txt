find_package(doctest REQUIRED)

set(WARPSCOPE_TEST_SECONDS 900 CACHE STRING "The time limit of each file of tests")

# Only scripts/test builds these, so that a first run does not wait for them.
add_custom_target(tests)

add_library(warpscope_test_main STATIC EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(warpscope_test_main PUBLIC doctest::doctest)
target_compile_definitions(warpscope_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           WARPSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# warpscope_test_suite(NAME library...)
#
# Builds the current folder's .cpp files into one doctest program, and gives CTest one test for each *_test.cpp.
# A file of which a case prints "SKIPPED:" shows as skipped, unless another fails.
function(warpscope_test_suite name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_tests EXCLUDE_FROM_ALL ${sources})
  add_dependencies(tests ${name}_tests)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  warpscope_compile_options(${name}_tests)
  target_compile_options(${name}_tests PRIVATE -O0)
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_tests PRIVATE warpscope_test_main ${ARGN})
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    add_test(NAME ${name}.${stem} COMMAND ${name}_tests --source-file=*/${stem}.cpp)
    set_tests_properties(${name}.${stem} PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:.*Status: SUCCESS" TIMEOUT ${WARPSCOPE_TEST_SECONDS})
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
