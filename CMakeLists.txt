cmake_minimum_required(VERSION 3.25)
project(warpscope VERSION 0.1.0 DESCRIPTION "A GPU in software that explains itself" LANGUAGES C CXX)

option(WARPSCOPE_BUILD_TESTS "Build warpscope's own tests" ${PROJECT_IS_TOP_LEVEL})
option(WARPSCOPE_UNITY "Compile each folder as one unit, which is several times faster" ON)
option(WARPSCOPE_WERROR "Treat compiler warnings as errors" OFF)
set(WARPSCOPE_SANITIZE "" CACHE STRING "Sanitizers to build warpscope itself with, as for -fsanitize")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions stay on: they mark warpscope's own bugs, and a wrong number is worse than a stop.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# The build folder has the layout of an installation, so that both find their files the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpscope)

include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

add_subdirectory(sim)
add_subdirectory(report)
add_subdirectory(viz)
add_subdirectory(validate)
add_subdirectory(frontend)
include(cmake/Packaging.cmake)

if(WARPSCOPE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
