warpscope_component(replay USES cuda_runtime)
