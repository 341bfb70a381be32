warpscope_component(viz USES report LIBRARIES nlohmann_json::nlohmann_json)
set_source_files_properties(sarif.cpp PROPERTIES COMPILE_DEFINITIONS WARPSCOPE_VERSION="${PROJECT_VERSION}")
warpscope_data(explanations share/warpscope/explanations)
add_subdirectory(html)
