warpscope_component(options USES system report)
