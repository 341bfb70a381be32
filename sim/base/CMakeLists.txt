warpscope_component(base)
