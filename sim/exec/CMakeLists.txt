warpscope_component(exec RECURSE USES jit sim_report LIBRARIES Boost::context Threads::Threads)
