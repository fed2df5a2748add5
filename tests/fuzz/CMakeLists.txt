# libFuzzer targets. CTest runs each for a fixed number of inputs from its seeds; for a longer hunt, run one by
# hand on the same directory.

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
if(CMAKE_C_FLAGS MATCHES "-fsanitize=") # the build has chosen its own
  set(sanitizers "")
endif()

# The library's sources again, since libFuzzer steers by their coverage.
add_library(fuzz_decoder STATIC decoder.c $<TARGET_PROPERTY:cuout_objects,SOURCES>)
target_include_directories(fuzz_decoder SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_include_directories(fuzz_decoder PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(fuzz_decoder PUBLIC ${sanitizers} -fsanitize=fuzzer-no-link)
target_link_libraries(fuzz_decoder PUBLIC ${sanitizers} -fsanitize=fuzzer-no-link Threads::Threads ZLIB::ZLIB ${CMAKE_DL_LIBS})

add_executable(fuzz_seeds seeds.c)
target_link_libraries(fuzz_seeds PRIVATE fuzz_decoder)
target_compile_definitions(fuzz_seeds PRIVATE KEPT_CAPTURES="${PROJECT_SOURCE_DIR}/tests/captures")
add_test(NAME fuzz.clear_corpus COMMAND ${CMAKE_COMMAND} -E rm -rf corpus_format corpus_frames corpus_capture corpus_notes corpus_image)
add_test(NAME fuzz.make_image_corpus COMMAND ${CMAKE_COMMAND} -E copy_directory seeds_image corpus_image)
add_test(NAME fuzz.seeds_render_as_meant COMMAND fuzz_seeds)
set_tests_properties(fuzz.clear_corpus fuzz.make_image_corpus fuzz.seeds_render_as_meant
                     PROPERTIES LABELS fuzz TIMEOUT 60 FIXTURES_SETUP corpus)
set_tests_properties(fuzz.make_image_corpus fuzz.seeds_render_as_meant PROPERTIES DEPENDS fuzz.clear_corpus)

set(names format frames capture)
set(counts 130000 160000 18000)
foreach(name runs IN ZIP_LISTS names counts)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_decoder -fsanitize=fuzzer)
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} -seed=1 -runs=${runs} -max_len=8192 -timeout=20 corpus_${name})
  set_tests_properties(fuzz.${name} PROPERTIES LABELS fuzz TIMEOUT 300 FIXTURES_REQUIRED corpus)
endforeach()

add_executable(fuzz_braces braces.c)
target_include_directories(fuzz_braces PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_braces PRIVATE fuzz_decoder -fsanitize=fuzzer)
add_test(NAME fuzz.braces COMMAND fuzz_braces -seed=1 -runs=100000 -max_len=2048 -timeout=20
                                  -seed_inputs=${CMAKE_CURRENT_SOURCE_DIR}/braces.seed)
set_tests_properties(fuzz.braces PROPERTIES LABELS fuzz TIMEOUT 300)

add_executable(fuzz_notes_seed notes_seed.c)
add_executable(fuzz_notes notes.c)
foreach(target fuzz_notes_seed fuzz_notes)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PRIVATE fuzz_decoder)
endforeach()
target_link_libraries(fuzz_notes PRIVATE -fsanitize=fuzzer)
add_test(NAME fuzz.notes_seed_is_read COMMAND fuzz_notes_seed)
set_tests_properties(fuzz.notes_seed_is_read PROPERTIES LABELS fuzz TIMEOUT 60 FIXTURES_SETUP corpus DEPENDS fuzz.clear_corpus)
add_test(NAME fuzz.notes COMMAND fuzz_notes -seed=1 -runs=15000 -max_len=20000 -timeout=20 corpus_notes)
set_tests_properties(fuzz.notes PROPERTIES LABELS fuzz TIMEOUT 300 FIXTURES_REQUIRED corpus)

# The image parser's seeds are real: a printf as nvcc builds it in several ways.
set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} ${PROJECT_SOURCE_DIR}/src/builtin/device/self_test.cu)
add_custom_command(
  OUTPUT seeds_image/plain.fatbin
  COMMAND ${CMAKE_COMMAND} -E make_directory seeds_image
  COMMAND ${nvcc} -arch=sm_75 -cubin -o seeds_image/75.cubin
  COMMAND ${nvcc} -arch=sm_90 -cubin -o seeds_image/90.cubin
  COMMAND ${nvcc} -arch=sm_90 -fatbin -Xfatbin=-compress-all -o seeds_image/packed.fatbin
  COMMAND ${nvcc} -arch=sm_90 -fatbin -o seeds_image/plain.fatbin
  VERBATIM)
get_target_property(image_sources cuout_images SOURCES)
list(FILTER image_sources INCLUDE REGEX "/image/")
add_executable(fuzz_image image.c ${image_sources} seeds_image/plain.fatbin)
target_compile_options(fuzz_image PRIVATE ${sanitizers} -fsanitize=fuzzer)
target_link_libraries(fuzz_image PRIVATE cuout_images ${sanitizers} -fsanitize=fuzzer)
add_test(NAME fuzz.image COMMAND fuzz_image -seed=1 -runs=900000 -timeout=20 corpus_image)
set_tests_properties(fuzz.image PROPERTIES LABELS fuzz TIMEOUT 300 FIXTURES_REQUIRED corpus)
