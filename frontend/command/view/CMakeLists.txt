warpscope_component(view_command USES options)
