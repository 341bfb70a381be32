warpscope_component(cuda_toolchain USES build_cache ptx)
add_dependencies(warpscope_cuda_toolchain warpscope_dialect)

# A folder in the shape of a CUDA toolkit, for build systems that look for one. Its links are relative, so it can move.
set(toolkit ${PROJECT_BINARY_DIR}/lib/warpscope/toolkit)
file(MAKE_DIRECTORY ${toolkit}/bin ${toolkit}/lib64 ${toolkit}/nvvm/libdevice)
file(CREATE_LINK ../../../../bin/warpscope ${toolkit}/bin/nvcc SYMBOLIC)
file(CREATE_LINK ../../../include/warpscope/cuda ${toolkit}/include SYMBOLIC)
file(CREATE_LINK lib64 ${toolkit}/lib SYMBOLIC)
foreach(library libcudart.so libcudart_static.a libcudadevrt.a libculibos.a libcuda.so libnvToolsExt.so libcublas.so
                libcublasLt.so libcufft.so libcurand.so libcusparse.so libnvrtc.so)
  file(CONFIGURE OUTPUT ${toolkit}/lib64/${library} CONTENT "/* A linker script. */\nINPUT(../../libwarpscope.so)\n")
endforeach()
install(DIRECTORY ${toolkit} DESTINATION lib/warpscope)
