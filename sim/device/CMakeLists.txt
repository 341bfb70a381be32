warpscope_component(device USES sim_report LIBRARIES nlohmann_json::nlohmann_json)
warpscope_data(profiles share/warpscope/devices)
