warpscope_component(build_cache USES system)
