warpscope_component(memory USES base)
