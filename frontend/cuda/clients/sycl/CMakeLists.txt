set(libdevice ${PROJECT_BINARY_DIR}/lib/warpscope/toolkit/nvvm/libdevice/libdevice.10.bc)
set(headers ${PROJECT_SOURCE_DIR}/frontend/cuda/include)
add_custom_command(
  OUTPUT ${libdevice}
  COMMAND ${WARPSCOPE_CLANG} -x cuda --cuda-device-only --cuda-gpu-arch=sm_70 --cuda-feature=+ptx63 -nocudainc -nocudalib
          --cuda-path=${CMAKE_CURRENT_BINARY_DIR} -w -D__CUDACC__ -isystem ${headers} -O2 -emit-llvm -c
          -MD -MF libdevice.d ${CMAKE_CURRENT_SOURCE_DIR}/libdevice.cu -o ${libdevice}
  DEPFILE libdevice.d
  COMMENT "Compiling the stand-in for libdevice"
  VERBATIM)
add_custom_target(warpscope_libdevice ALL DEPENDS ${libdevice})

set(WARPSCOPE_SANITIZE "") # The compiler that AdaptiveCpp starts loads it too.
add_library(warpscope_keep_lines MODULE keep_lines.cpp)
warpscope_compile_options(warpscope_keep_lines)
target_include_directories(warpscope_keep_lines SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
set_target_properties(warpscope_keep_lines PROPERTIES OUTPUT_NAME warpscope-keep-lines)
install(TARGETS warpscope_keep_lines LIBRARY DESTINATION lib/warpscope)
