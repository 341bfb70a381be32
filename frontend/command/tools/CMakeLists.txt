warpscope_component(tools_command USES run_command viz)
warpscope_data(data share/warpscope/gdb)

set(links ${PROJECT_BINARY_DIR}/lib/warpscope/toolkit/bin)
file(MAKE_DIRECTORY ${links})
foreach(tool nvidia-smi compute-sanitizer cuda-memcheck ncu nvprof cuda-gdb)
  file(CREATE_LINK ../../../../bin/warpscope ${links}/${tool} SYMBOLIC)
endforeach()
