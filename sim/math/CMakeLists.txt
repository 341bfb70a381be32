warpscope_component(math USES base)
