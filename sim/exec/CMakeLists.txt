warpscope_component(exec RECURSE USES jit device sim_report LIBRARIES Boost::context Threads::Threads)
