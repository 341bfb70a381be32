warpscope_component(run_command USES cc_command options)
