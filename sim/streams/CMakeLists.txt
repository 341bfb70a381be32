warpscope_component(streams USES sim LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})
