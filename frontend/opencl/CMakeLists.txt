find_path(OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)
warpscope_component(opencl RECURSE USES session opencl_toolchain LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(warpscope_opencl SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_include_directories(warpscope_opencl PRIVATE ../toolchain/opencl_builtins)
target_compile_definitions(warpscope_opencl PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_0_APIS)
target_compile_options(warpscope_opencl PRIVATE -O1 -Wno-deprecated-declarations)
warpscope_data(known_findings share/warpscope/known_findings)

# For OCL_ICD_VENDORS. The name has no folder, so that an installation can move; LD_LIBRARY_PATH finds it.
file(CONFIGURE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vendors/warpscope.icd CONTENT "libwarpscope.so\n")
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vendors DESTINATION lib/warpscope)
