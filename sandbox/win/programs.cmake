# The two helpers of the Windows back ends.
target_link_libraries(sbx_sandbox PUBLIC fwpuclnt netapi32 ws2_32)

sbx_program(sbx-setup "Sets up the accounts and network filters of sbx" win/setup/setup_main.c)
target_link_libraries(sbx-setup PRIVATE sbx_sandbox)

sbx_program(sbx-runner "Starts a command for sbx, under a restricted token" win/runner/runner_main.c)
target_link_libraries(sbx-runner PRIVATE sbx_sandbox)
# Without a console: see runner_main.c.
set_target_properties(sbx-runner PROPERTIES WIN32_EXECUTABLE ON)
