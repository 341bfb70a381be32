warpscope_component(journal USES base LIBRARIES nlohmann_json::nlohmann_json)
