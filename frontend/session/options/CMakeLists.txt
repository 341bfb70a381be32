warpscope_component(options USES system html)
