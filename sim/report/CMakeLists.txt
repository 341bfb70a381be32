warpscope_component(sim_report USES base)
