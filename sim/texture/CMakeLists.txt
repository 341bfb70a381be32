warpscope_component(texture USES base)
