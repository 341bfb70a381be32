add_subdirectory(passes)
add_subdirectory(cuda)
add_subdirectory(opencl_builtins)
add_subdirectory(opencl)
