warpscope_test_suite(page warpscope_test_support)

add_executable(page_calculator EXCLUDE_FROM_ALL calculator/main.cpp)
set_target_properties(page_calculator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
warpscope_compile_options(page_calculator)
target_link_libraries(page_calculator PRIVATE warpscope_report)
add_dependencies(page_tests page_calculator)

# These need Node.js, Chromium, Firefox and scripts/install-page-tools, which scripts/test sees to.
file(GLOB scripts CONFIGURE_DEPENDS *_test.js)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM stem)
  add_test(NAME page.${stem} COMMAND node ${script})
  set_tests_properties(page.${stem} PROPERTIES ENVIRONMENT WARPSCOPE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 900)
endforeach()
