warpscope_component(opencl_toolchain USES cuda_toolchain sim_report LIBRARIES warpscope_llvm)
# The work is done inside LLVM, whose headers are slow to optimise.
target_compile_options(warpscope_opencl_toolchain PRIVATE -O1)
add_dependencies(warpscope_opencl_toolchain warpscope_opencl_builtins warpscope_passes)
