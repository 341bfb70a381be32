warpscope_component(hip USES cc_command)
warpscope_data(include include/warpscope/hip)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpscope/toolkit/bin)
file(CREATE_LINK ../../../../bin/warpscope ${PROJECT_BINARY_DIR}/lib/warpscope/toolkit/bin/hipcc SYMBOLIC)
