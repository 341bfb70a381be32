# Optimised, unlike the tests themselves: millions of values pass through it.
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_library(warpscope_instruction_harness STATIC EXCLUDE_FROM_ALL ${harness})
target_link_libraries(warpscope_instruction_harness PUBLIC warpscope_ptx warpscope_system)
warpscope_compile_options(warpscope_instruction_harness)

add_executable(record_instructions EXCLUDE_FROM_ALL recorder/main.cpp recorder/table_forms.cpp
                                                    recorder/written_forms.cpp)
target_link_libraries(record_instructions PRIVATE warpscope_instruction_harness ${CMAKE_DL_LIBS})
set_target_properties(record_instructions PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
warpscope_compile_options(record_instructions)
target_compile_options(record_instructions PRIVATE -O0)
add_dependencies(tests record_instructions)

warpscope_test_suite(instructions warpscope_instruction_harness warpscope_sim warpscope_test_support)
