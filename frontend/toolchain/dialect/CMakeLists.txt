# A plugin for clang, which supplies its own symbols when it loads it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(warpscope_dialect MODULE ${sources})
warpscope_compile_options(warpscope_dialect)
target_compile_options(warpscope_dialect PRIVATE -O1)
target_include_directories(warpscope_dialect PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(warpscope_dialect SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIR})
set_target_properties(warpscope_dialect PROPERTIES PREFIX "" OUTPUT_NAME clang-dialect)
install(TARGETS warpscope_dialect LIBRARY DESTINATION lib/warpscope)
