# libwarpscope-hooks.so stands between a program and the C library's heap and clocks. It is small, and needs no other
# library, so that it can be preloaded into a program that opens the simulator only later.
set(WARPSCOPE_SANITIZE "") # It runs before a sanitizer has started.
add_library(warpscope_hooks SHARED clocks.cpp heap_blocks.cpp timed_waits.cpp)
warpscope_compile_options(warpscope_hooks)
target_include_directories(warpscope_hooks PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(warpscope_hooks PRIVATE -fno-exceptions -fno-builtin)
target_link_options(warpscope_hooks PRIVATE LINKER:--as-needed LINKER:-z,nodelete)
target_link_libraries(warpscope_hooks PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(warpscope_hooks PROPERTIES OUTPUT_NAME warpscope-hooks WARPSCOPE_FOLDERS frontend/hooks)
install(TARGETS warpscope_hooks LIBRARY DESTINATION lib/warpscope)
