warpscope_component(kokkos USES cuda_runtime)
