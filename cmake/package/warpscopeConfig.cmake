# find_package(warpscope) gives warpscope_add_executable, warpscope_add_library, warpscope_add_test, and these targets:
#   warpscope::program   the warpscope command
#   warpscope::runtime   the CUDA runtime and its headers, for C and C++ sources
get_filename_component(_warpscope_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET warpscope::program)
  add_executable(warpscope::program IMPORTED)
  set_target_properties(warpscope::program PROPERTIES IMPORTED_LOCATION "${_warpscope_root}/bin/warpscope")

  add_library(warpscope::runtime SHARED IMPORTED)
  set_target_properties(
    warpscope::runtime
    PROPERTIES IMPORTED_LOCATION "${_warpscope_root}/lib/warpscope/libwarpscope.so"
               IMPORTED_NO_SONAME TRUE
               INTERFACE_INCLUDE_DIRECTORIES "${_warpscope_root}/include/warpscope/cuda;${_warpscope_root}/include")
endif()

unset(_warpscope_root)
include("${CMAKE_CURRENT_LIST_DIR}/warpscopeFunctions.cmake")
