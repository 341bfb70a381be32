warpscope_component(report RECURSE USES device LIBRARIES nlohmann_json::nlohmann_json)
