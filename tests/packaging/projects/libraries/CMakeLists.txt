cmake_minimum_required(VERSION 3.20)
project(libraries LANGUAGES CXX)
find_package(warpscope REQUIRED)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
warpscope_add_library(functions STATIC functions.cu NVCC_FLAGS -rdc=true)
warpscope_add_library(kernels SHARED kernels.cu NVCC_FLAGS -rdc=true)
target_link_libraries(kernels PRIVATE functions)
target_compile_definitions(kernels PRIVATE HALF=21)

add_executable(program program.cpp)
target_link_libraries(program kernels)
