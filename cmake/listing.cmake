# sbx_list_files(TARGET FILE PATTERN): writes FILE, for TARGET to include, with LISTED(name) for
# each source file that matches. A new family or kind is then one new file, and no edit elsewhere.
function(sbx_list_files target file pattern)
  file(GLOB sources CONFIGURE_DEPENDS "${pattern}")
  list(TRANSFORM sources REPLACE "^.*/([^/]*)\\.c$" "LISTED(\\1)\n")
  string(JOIN "" content ${sources})
  file(CONFIGURE OUTPUT listed/${file} CONTENT "${content}")
  target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/listed")
endfunction()
