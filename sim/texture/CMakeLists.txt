warpscope_component(texture USES memory)
