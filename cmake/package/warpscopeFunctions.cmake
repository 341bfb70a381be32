# The functions keep these policies whatever their caller has chosen.
cmake_policy(VERSION 3.20...3.25)

# warpscope_add_executable(NAME SOURCE... [NVCC_FLAGS flag...] [LIBRARIES library...])
#
# Makes an ordinary executable target whose .cu sources are compiled by warpscope. They get the target's include
# directories, definitions and CXX_STANDARD, and are rebuilt when a header or one of those changes.
function(warpscope_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;NVCC_FLAGS;LIBRARIES")
  add_executable(${name})
  _warpscope_fill_target(${name} "${arg_UNPARSED_ARGUMENTS};${arg_SOURCES}" "${arg_NVCC_FLAGS}" "${arg_LIBRARIES}")
endfunction()

# warpscope_add_library(NAME [STATIC|SHARED|MODULE] SOURCE... [NVCC_FLAGS flag...] [LIBRARIES library...])
#
# The same for a library. Whatever links it gets the CUDA runtime, its headers and the LIBRARIES too.
function(warpscope_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;NVCC_FLAGS;LIBRARIES")
  set(sources ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  set(type "")
  if(sources MATCHES "^(OBJECT|INTERFACE)(;|$)")
    message(FATAL_ERROR "warpscope_add_library(${name}) makes no ${CMAKE_MATCH_1} library: use STATIC, SHARED or MODULE")
  elseif(sources MATCHES "^(STATIC|SHARED|MODULE)(;|$)")
    list(POP_FRONT sources type)
  endif()
  add_library(${name} ${type})
  _warpscope_fill_target(${name} "${sources}" "${arg_NVCC_FLAGS}" "${arg_LIBRARIES}")
  set_property(TARGET ${name} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${arg_LIBRARIES} warpscope::runtime -pthread)

  # No host code refers to an object that has only device functions, so the linker would leave it in the archive.
  get_target_property(type ${name} TYPE)
  if(type STREQUAL "STATIC_LIBRARY" AND arg_NVCC_FLAGS MATCHES "(-rdc|--relocatable-device-code)[=;]true|-dc(;|$)")
    target_link_options(${name} INTERFACE "LINKER:--push-state,--whole-archive,$<TARGET_FILE:${name}>,--pop-state")
  endif()
endfunction()

# warpscope_add_test(NAME [SOURCE...] [NVCC_FLAGS flag...] [LIBRARIES library...] [OPTIONS option...] [ARGS argument...])
#
# Adds a CTest test that fails if the program does, or if warpscope finds an error or a broken budget. OPTIONS go to
# `warpscope run`. It builds the program NAME from the sources; with none, it runs the existing target NAME, or the one
# named after the keyword TARGET.
function(warpscope_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET" "SOURCES;NVCC_FLAGS;LIBRARIES;OPTIONS;ARGS")
  set(sources ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  if(NOT arg_TARGET)
    set(arg_TARGET ${name})
  endif()
  if(sources)
    warpscope_add_executable(${arg_TARGET} ${sources} NVCC_FLAGS ${arg_NVCC_FLAGS} LIBRARIES ${arg_LIBRARIES})
  elseif(NOT TARGET ${arg_TARGET})
    message(FATAL_ERROR "warpscope_add_test(${name}) has no sources, and there is no target named ${arg_TARGET}")
  endif()
  add_test(NAME ${name} COMMAND $<TARGET_FILE:warpscope::program> run ${arg_OPTIONS} $<TARGET_FILE:${arg_TARGET}> --
                                ${arg_ARGS})
endfunction()

function(_warpscope_fill_target target sources flags libraries)
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "warpscope links ${target} with the C++ compiler: add CXX to the project's languages")
  endif()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  # The property works with either signature of target_link_libraries, which leaves the choice to the caller.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${libraries} warpscope::runtime -pthread)
  foreach(source IN ITEMS ${sources})
    if(source MATCHES "\\.cu$")
      _warpscope_compile(${target} "${source}" ${flags})
    else()
      target_sources(${target} PRIVATE "${source}")
    endif()
  endforeach()
endfunction()

function(_warpscope_compile target source)
  cmake_path(ABSOLUTE_PATH source NORMALIZE)
  cmake_path(GET source FILENAME file)
  string(SHA1 place "${source}")
  string(SUBSTRING ${place} 0 8 place)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.warpscope")
  set(object "${folder}/${file}.${place}.o")
  file(MAKE_DIRECTORY "${folder}")

  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(standard "$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  set(flags
      "$<$<BOOL:${includes}>:-I$<JOIN:${includes},$<SEMICOLON>-I>>"
      "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>"
      "$<$<BOOL:${standard}>:-std=c++${standard}>"
      "$<$<BOOL:$<TARGET_PROPERTY:${target},POSITION_INDEPENDENT_CODE>>:-Xcompiler=-fPIC>"
      "$<$<CONFIG:Debug,RelWithDebInfo>:-g>"
      "$<$<CONFIG:Release,RelWithDebInfo>:-O2>"
      ${ARGN})
  # Make does not notice that a command has changed, but it notices this file.
  file(GENERATE OUTPUT "${object}.$<CONFIG>.flags" CONTENT "${flags}" CONDITION "$<COMPILE_LANGUAGE:CXX>")
  get_property(plugin GLOBAL PROPERTY WARPSCOPE_PLUGIN_TARGET)
  add_custom_command(
    OUTPUT "${object}"
    COMMAND warpscope::program cc -c ${flags} -MD -MF "${object}.d" -o "${object}" "${source}"
    DEPENDS "${source}" "${object}.$<CONFIG>.flags" $<TARGET_FILE:warpscope::program> ${plugin}
    DEPFILE "${object}.d"
    COMMENT "Building CUDA object ${file} with warpscope"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${object}")
endfunction()
