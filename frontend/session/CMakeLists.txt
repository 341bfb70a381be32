warpscope_component(session USES hooks build_cache streams html journal options LIBRARIES warpscope_llvm Threads::Threads ${CMAKE_DL_LIBS})
