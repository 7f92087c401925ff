sbx_library(sbx_reports . win)
target_link_libraries(sbx_reports PUBLIC sbx_common)
