# warpscope_component(NAME [RECURSE] [USES component...] [LIBRARIES library...])
#
# Makes the static library warpscope_NAME of the current folder's sources. Its files may include the headers of the
# components that it USES, directly or not, and of no other: the build fails otherwise.
function(warpscope_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RECURSE" "" "USES;LIBRARIES")
  set(target warpscope_${name})
  if(arg_RECURSE)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  else()
    file(GLOB sources CONFIGURE_DEPENDS *.cpp *.hpp)
  endif()
  add_library(${target} STATIC ${sources})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  warpscope_compile_options(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC fmt::fmt PRIVATE ${arg_LIBRARIES})

  file(RELATIVE_PATH folders ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(used IN LISTS arg_USES)
    target_link_libraries(${target} PUBLIC warpscope_${used})
    get_target_property(inherited warpscope_${used} WARPSCOPE_FOLDERS)
    list(APPEND folders ${inherited})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  set_target_properties(${target} PROPERTIES WARPSCOPE_FOLDERS "${folders}")

  add_custom_command(
    OUTPUT layering.checked
    COMMAND ${CMAKE_COMMAND} "-DSOURCES=${sources}" "-DFOLDERS=${folders}" -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayering.cmake
    COMMAND ${CMAKE_COMMAND} -E touch layering.checked
    DEPENDS ${sources}
    COMMENT "Checking what ${name} includes"
    VERBATIM)
  add_custom_target(${target}_layering ALL DEPENDS layering.checked)
endfunction()

function(warpscope_compile_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
                                           $<$<BOOL:${WARPSCOPE_WERROR}>:-Werror>)

  # Arm's compilers would fuse multiplications and additions, and make `char` unsigned. Results must equal x86-64's.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
    target_compile_options(${target} PRIVATE -ffp-contract=off -fsigned-char)
  endif()

  # Counting a mask's lanes is one instruction on every x86-64 processor since 2011. Tuning for processors that old
  # would split each unaligned vector in two.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND target MATCHES "^warpscope_(device|exec|analysis|timing)$")
    target_compile_options(${target} PRIVATE -march=x86-64-v2 -mtune=generic)
  endif()

  # These are loaded into clang or beside the loader, where there is no sanitizer's runtime.
  if(WARPSCOPE_SANITIZE AND NOT target MATCHES "^warpscope_(passes|dialect|math|redirect)$")
    # Compiled kernels carry no signatures for the `function` check to read.
    target_compile_options(${target} PRIVATE -fsanitize=${WARPSCOPE_SANITIZE} -fno-sanitize=function -O1 -gline-tables-only)
    # C's APIs may be given any number for an enumeration, and must answer that it is invalid.
    if(target MATCHES "^warpscope_(cuda_runtime|cuda_driver|stand_ins|clients)$")
      target_compile_options(${target} PRIVATE -fno-sanitize=enum)
    endif()
    target_compile_definitions(${target} PRIVATE WARPSCOPE_SANITIZE="${WARPSCOPE_SANITIZE}")
    target_link_options(${target} PRIVATE -fsanitize=${WARPSCOPE_SANITIZE})
  endif()

  # Headers take most of the time to compile and to lint, so each folder is one unit. Its files' private names must differ.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPSCOPE_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()

# warpscope_data(FOLDER DESTINATION)
#
# Ships FOLDER's files under DESTINATION, in the build folder and in an installation alike.
function(warpscope_data folder destination)
  cmake_path(ABSOLUTE_PATH folder)
  cmake_path(GET destination PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${folder} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  install(DIRECTORY ${folder}/ DESTINATION ${destination} USE_SOURCE_PERMISSIONS)
endfunction()
