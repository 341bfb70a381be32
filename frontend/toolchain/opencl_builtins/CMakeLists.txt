find_program(WARPSCOPE_CLANG clang-19 clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cl *.h)
set(bitcode ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/opencl-builtins.bc)
add_custom_command(
  OUTPUT ${bitcode}
  COMMAND ${WARPSCOPE_CLANG} -x cl -cl-std=CL1.2 -target nvptx64--nvidiacl -march=sm_90 -Xclang -cl-ext=+all -O2
          -fno-vectorize -fno-slp-vectorize -Wall -Werror -Wno-unknown-cuda-version -emit-llvm -c
          ${CMAKE_CURRENT_SOURCE_DIR}/builtins.cl -o ${bitcode}
  DEPENDS ${sources}
  COMMENT "Compiling OpenCL's built-in functions"
  VERBATIM)
add_custom_target(warpscope_opencl_builtins ALL DEPENDS ${bitcode})
install(FILES ${bitcode} DESTINATION lib/warpscope)
