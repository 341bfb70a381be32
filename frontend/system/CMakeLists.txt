find_library(XXHASH_LIBRARY xxhash REQUIRED)
warpscope_component(system USES base LIBRARIES ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS WARPSCOPE_VERSION="${PROJECT_VERSION}")
