# libwarpscope.so: the simulator and every GPU API in one library, so that they share one session.
set(apis opencl stand_ins clients kokkos mpi raja replay cuda_driver cuda_runtime testing)
list(TRANSFORM apis PREPEND warpscope_)
set(other_names libcudart.so libcudart.so.11.0 libcudart.so.12 libcudart.so.13
                libcuda.so libcuda.so.1 libcurand.so libcurand.so.10 libcublas.so.11
                libcublas.so libcublas.so.12 libcublas.so.13 libcublasLt.so libcublasLt.so.12 libcublasLt.so.13
                libcufft.so libcufft.so.11 libcufft.so.12 libcusparse.so libcusparse.so.12
                libnvrtc.so libnvrtc.so.12 libnvrtc.so.13)

add_library(warpscope_shared SHARED no_destructors.cpp real_clocks.cpp)
warpscope_compile_options(warpscope_shared)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(warpscope_shared PROPERTIES OUTPUT_NAME warpscope NO_SONAME ON LINK_DEPENDS ${exports})
foreach(api IN LISTS apis)
  set_property(TARGET warpscope_shared PROPERTY LINK_LIBRARY_OVERRIDE_${api} WHOLE_ARCHIVE)
endforeach()
target_link_libraries(warpscope_shared PRIVATE ${apis} warpscope_hooks)
target_link_options(warpscope_shared PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete
                    LINKER:-Bsymbolic LINKER:--wrap=__cxa_atexit)
foreach(function _ZNSt6chrono3_V212steady_clock3nowEv clock_gettime nanosleep pthread_cond_clockwait)
  target_link_options(warpscope_shared PRIVATE LINKER:--wrap=${function})
endforeach()
# The loader searches an auxiliary library just before this one, and so before the C library, whoever linked the program.
target_link_options(warpscope_shared PRIVATE LINKER:--auxiliary=$<TARGET_FILE_NAME:warpscope_hooks>)
set_target_properties(warpscope_shared PROPERTIES INSTALL_RPATH $ORIGIN BUILD_RPATH_USE_ORIGIN ON)
# A sanitizer's runtime comes with the program.
if(NOT WARPSCOPE_SANITIZE)
  target_link_options(warpscope_shared PRIVATE LINKER:-z,defs)
endif()
add_dependencies(warpscope_shared warpscope_stand_in_kernels warpscope_redirect)

add_library(warpscope_redirect MODULE redirect.cpp)
warpscope_compile_options(warpscope_redirect)
list(JOIN other_names "\",\"/" quoted)
target_compile_definitions(warpscope_redirect PRIVATE "WARPSCOPE_OTHER_NAMES=\"/${quoted}\"")
target_link_options(warpscope_redirect PRIVATE LINKER:--as-needed)
set_target_properties(warpscope_redirect PROPERTIES PREFIX "" OUTPUT_NAME redirect)
install(TARGETS warpscope_shared warpscope_redirect LIBRARY DESTINATION lib/warpscope)

add_executable(warpscope_replay_program replay_main.cpp)
warpscope_compile_options(warpscope_replay_program)
# By name, since a library without a soname would be looked for at its place in the build folder.
target_link_directories(warpscope_replay_program PRIVATE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(warpscope_replay_program PRIVATE -lwarpscope)
add_dependencies(warpscope_replay_program warpscope_shared)
set_target_properties(warpscope_replay_program PROPERTIES OUTPUT_NAME replay INSTALL_RPATH $ORIGIN
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(TARGETS warpscope_replay_program RUNTIME DESTINATION lib/warpscope)

file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
foreach(name IN LISTS other_names)
  file(CREATE_LINK libwarpscope.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name} SYMBOLIC)
  install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name} DESTINATION lib/warpscope)
endforeach()
