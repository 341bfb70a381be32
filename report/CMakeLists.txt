warpscope_component(report USES device LIBRARIES nlohmann_json::nlohmann_json)
