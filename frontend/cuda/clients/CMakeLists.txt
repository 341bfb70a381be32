warpscope_component(clients USES cuda_runtime)
target_compile_options(warpscope_clients PRIVATE -O1)
target_link_options(warpscope_clients INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/renamed_calls.ld)
warpscope_data(python share/warpscope/python)
