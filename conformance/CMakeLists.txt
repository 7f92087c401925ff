sbx_library(sbx_conformance . win)
target_link_libraries(sbx_conformance PUBLIC sbx_reports sbx_common)
include(targets.cmake)
