warpscope_component(mpi USES cuda_runtime)
