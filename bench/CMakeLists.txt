add_library(bench_wgmma OBJECT wgmma.cu)
set_target_properties(bench_wgmma PROPERTIES CUDA_ARCHITECTURES 90a-real)
target_link_libraries(bench_wgmma PUBLIC cuout)

add_executable(bench bench.cu logger.cu records.cu)
target_compile_definitions(bench PRIVATE COMMAND="$<TARGET_FILE:cuout_command>")
add_dependencies(bench cuout_command)
target_link_libraries(bench PRIVATE bench_wgmma Threads::Threads ${CMAKE_DL_LIBS})
