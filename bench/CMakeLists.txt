add_library(bench_wgmma OBJECT wgmma.cu)
set_target_properties(bench_wgmma PROPERTIES CUDA_ARCHITECTURES 90a-real)
target_link_libraries(bench_wgmma PUBLIC cuout)

add_executable(bench_subject subject.cu)
add_executable(bench_silent_subject subject.cu)
target_compile_definitions(bench_subject PRIVATE HAS_SITES)

add_library(bench_released_sender OBJECT sender.cu)
target_include_directories(bench_released_sender SYSTEM PRIVATE ${PROJECT_SOURCE_DIR}/tests/abi/0.1/include)
target_compile_definitions(bench_released_sender PRIVATE SENDERS=released_senders)

add_library(bench_recorder_hopper OBJECT recorder_pipeline.cu recorder_product.cu silent_product.cu)
set_target_properties(bench_recorder_hopper PROPERTIES CUDA_ARCHITECTURES 90a-real)
target_link_libraries(bench_recorder_hopper PUBLIC cuout)
add_executable(bench_recorder recorder.cu recorder_events.cu recorder_lengths.cu)
target_link_libraries(bench_recorder PRIVATE bench_recorder_hopper bench_wgmma Threads::Threads ${CMAKE_DL_LIBS})

add_executable(bench bench.cu braces.cu captures.cu diffs.cu logger.cu records.cu sender.cu senders.cu sites.cu tensors.cu texts.cu unmodified.cu)
target_compile_definitions(bench PRIVATE SENDERS=current_senders COMMAND="$<TARGET_FILE:cuout_command>" SUBJECT="$<TARGET_FILE:bench_subject>"
                           SILENT_SUBJECT="$<TARGET_FILE:bench_silent_subject>" RECORDER="$<TARGET_FILE:bench_recorder>")
target_compile_definitions(bench PRIVATE SOURCE="${PROJECT_SOURCE_DIR}" BUILTIN="$<TARGET_FILE:cuout_builtin>")
add_dependencies(bench cuout_builtin cuout_command bench_recorder bench_subject bench_silent_subject)
target_link_libraries(bench PRIVATE bench_wgmma bench_released_sender Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(bench_subject PRIVATE ${CMAKE_DL_LIBS})
target_link_libraries(bench_silent_subject PRIVATE ${CMAKE_DL_LIBS})
