warpscope_component(stand_ins USES cuda_runtime)
target_compile_options(warpscope_stand_ins PRIVATE -O1)

# The kernels are compiled as a user's would be. Their sources ship too, for reports to quote.
warpscope_data(kernels share/warpscope/stand_ins)
file(GLOB headers CONFIGURE_DEPENDS kernels/*.h ../include/curand*.h ../include/warpscope/random_engines.h)
foreach(library cublas cublasLt cufft curand cusparse)
  set(ptx ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${library}.ptx)
  add_custom_command(
    OUTPUT ${ptx}
    COMMAND $<TARGET_FILE:warpscope_program> cc --compiler clang -ptx
            ${PROJECT_BINARY_DIR}/share/warpscope/stand_ins/${library}.cu -o ${ptx}
    DEPENDS kernels/${library}.cu ${headers} warpscope_passes
    COMMENT "Compiling the stand-in for ${library}"
    VERBATIM)
  list(APPEND all_ptx ${ptx})
endforeach()
add_custom_target(warpscope_stand_in_kernels DEPENDS ${all_ptx})
install(FILES ${all_ptx} DESTINATION lib/warpscope)
