sbx_library(sbx_sandbox . acl jail win win/wine win/acl win/token win/setup win/runner)
target_link_libraries(sbx_sandbox PUBLIC sbx_common PRIVATE ext::toml)

if(WIN32)
  target_link_libraries(sbx_sandbox PUBLIC ntdll)
  sbx_program(sbx "Runs a command in a sandbox" win/sbx_main.c)
  target_link_libraries(sbx PRIVATE sbx_sandbox)
  include(win/programs.cmake OPTIONAL)
endif()
