warpscope_component(analysis RECURSE USES exec device math texture)
