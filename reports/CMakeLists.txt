sbx_library(sbx_reports . win)
target_link_libraries(sbx_reports PUBLIC sbx_common)
sbx_embed(sbx_reports report_page_style page.css)
sbx_embed(sbx_reports report_page_script page.js)
