add_subdirectory(cc)
add_subdirectory(../cuda/clients/hip hip)
add_subdirectory(run)
add_subdirectory(learn)
add_subdirectory(tools)
add_subdirectory(validate)
add_subdirectory(view)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpscope_program ${sources})
set_target_properties(warpscope_program PROPERTIES OUTPUT_NAME warpscope)
warpscope_compile_options(warpscope_program)
# CLI11 is slow to optimise, and parsing one command line takes no time either way.
target_compile_options(warpscope_program PRIVATE -O0)
target_compile_definitions(warpscope_program PRIVATE WARPSCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpscope_program PRIVATE warpscope_run_command warpscope_learn_command warpscope_validate_command
                                                warpscope_tools_command warpscope_view_command warpscope_hip CLI11::CLI11)
add_dependencies(warpscope_program warpscope_recorder warpscope_interposer)
install(TARGETS warpscope_program RUNTIME DESTINATION bin)
