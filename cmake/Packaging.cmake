include(CMakePackageConfigHelpers)

# For find_package, from the build folder and from an installation alike.
set(package_folder lib/cmake/warpscope)
foreach(file warpscopeConfig.cmake warpscopeFunctions.cmake)
  configure_file(cmake/package/${file} ${package_folder}/${file} COPYONLY)
endforeach()
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package_folder}/warpscopeConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package_folder}/ DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/warpscope/cccl DESTINATION include/warpscope OPTIONAL)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md DESTINATION share/doc/warpscope OPTIONAL)
install(DIRECTORY docs examples kernels DESTINATION share/doc/warpscope OPTIONAL PATTERN lessons EXCLUDE)

# The same names, for a project that takes warpscope in with FetchContent or add_subdirectory.
add_executable(warpscope::program ALIAS warpscope_program)
add_library(warpscope_public INTERFACE)
add_library(warpscope::runtime ALIAS warpscope_public)
# By name: the library has no soname, so a program would record Ninja's relative path to it and run only from there.
target_link_libraries(warpscope_public INTERFACE -lwarpscope)
target_link_directories(warpscope_public INTERFACE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_dependencies(warpscope_public warpscope_shared)
target_include_directories(warpscope_public SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/include/warpscope/cuda
                                                             ${PROJECT_BINARY_DIR}/include)
set_property(GLOBAL PROPERTY WARPSCOPE_PLUGIN_TARGET warpscope_passes)
include(cmake/package/warpscopeFunctions.cmake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The warpscope project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, g++, libclc-19")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, libcu++-dev, libthrust-dev, lld-19, opencl-headers, unzip")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
