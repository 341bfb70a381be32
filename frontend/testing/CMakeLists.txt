warpscope_component(testing USES session viz)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/warpscope)
foreach(header testing.hpp testing_api.h pools.h)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/${header} ${PROJECT_BINARY_DIR}/include/warpscope/${header} SYMBOLIC)
  install(FILES include/${header} DESTINATION include/warpscope)
endforeach()
