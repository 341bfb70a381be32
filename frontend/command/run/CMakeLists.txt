warpscope_component(run_command USES cuda_toolchain options html)
