# The two helpers of the Windows back ends.
target_link_libraries(sbx_sandbox PUBLIC fwpuclnt netapi32 ntdll userenv ws2_32)
