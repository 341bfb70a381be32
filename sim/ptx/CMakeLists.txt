warpscope_component(ptx RECURSE USES base math)
