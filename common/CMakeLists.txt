sbx_library(sbx_common . win)
target_link_libraries(sbx_common PUBLIC ext::cjson)
