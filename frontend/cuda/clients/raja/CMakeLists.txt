warpscope_component(raja USES cuda_runtime)
