warpscope_test_suite(page warpscope_test_support)

foreach(oracle calculator older_cards)
  add_executable(page_${oracle} EXCLUDE_FROM_ALL ${oracle}/main.cpp)
  set_target_properties(page_${oracle} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  warpscope_compile_options(page_${oracle})
  target_link_libraries(page_${oracle} PRIVATE warpscope_report)
  add_dependencies(page_tests page_${oracle})
endforeach()

# These need Node.js, Chromium, Firefox and scripts/install-page-tools, which scripts/test sees to.
file(GLOB scripts CONFIGURE_DEPENDS *_test.js)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM stem)
  add_test(NAME page.${stem} COMMAND node ${script})
  set_tests_properties(page.${stem} PROPERTIES ENVIRONMENT WARPSCOPE_BUILD=${PROJECT_BINARY_DIR} TIMEOUT 900)
endforeach()
