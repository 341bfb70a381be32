find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
warpscope_component(fatbin USES base LIBRARIES ${LZ4_LIBRARY} ${ZSTD_LIBRARY})
