include(../cmake/listing.cmake)

sbx_library(sbx_attacks . win)
target_link_libraries(sbx_attacks PUBLIC sbx_common)

if(WIN32)
  sbx_list_files(sbx_attacks families.list win/family_*.c)
  # Some sandboxes kill a program that imports user32, so probes load other DLLs on demand.
  target_link_libraries(sbx_attacks PUBLIC ext::curl ws2_32 ntdll uuid)
  sbx_program(sbx-probe "Canary probes of sbx-conform" win/probe_main.c)
  target_link_libraries(sbx-probe PRIVATE sbx_attacks)
endif()
