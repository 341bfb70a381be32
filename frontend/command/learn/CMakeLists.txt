find_library(YAML_CPP_LIBRARY yaml-cpp REQUIRED)
warpscope_component(learn_command USES cuda_toolchain journal options viz
                    LIBRARIES nlohmann_json::nlohmann_json ${YAML_CPP_LIBRARY} Threads::Threads)
warpscope_data(${PROJECT_SOURCE_DIR}/kernels/lessons share/warpscope/lessons)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/warpscope)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/harness.hpp ${PROJECT_BINARY_DIR}/include/warpscope/harness.hpp SYMBOLIC)
install(FILES include/harness.hpp DESTINATION include/warpscope)
