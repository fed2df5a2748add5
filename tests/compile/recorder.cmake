# What the compilers must say of notes and spans, and must not.

find_program(CLANG_CXX clang++)
set(host_compilers cxx)
set(cxx ${CMAKE_CXX_COMPILER} -std=c++17 -x c++ -I${include} -Wall -Wextra -Wshadow -Wpedantic)
if(CLANG_CXX)
  list(APPEND host_compilers clang)
  set(clang ${CLANG_CXX} -std=c++17 -x c++ -I${include} -Wall -Wextra -Wshadow -Wpedantic)
endif()

function(expect_one_error name statement words)
  string(REPLACE "," "\\," for_nvcc "${statement}")
  add_test(NAME compile.cuda.${name} COMMAND ${here}/one_error ${words} ${nvcc} -arch=sm_75 -x cu -ptx -o /dev/null
           "-DSTATEMENT=${for_nvcc}" ${here}/bad_statement.cpp)
  foreach(compiler ${host_compilers})
    add_test(NAME compile.${compiler}.${name}
             COMMAND ${here}/one_error ${words} ${${compiler}} -fsyntax-only "-DSTATEMENT=${statement}" ${here}/bad_statement.cpp)
  endforeach()
endfunction()

expect_one_error(note.not_a_literal [[cuout_note(text)]] "a note's format must be a string literal")
expect_one_error(note.string [[cuout_note("%s",text)]] "a note takes only numbers")
expect_one_error(note.array [[cuout_note("%d",cuout_array(numbers,2))]] "a note takes only numbers")
expect_one_error(note.too_large [[cuout_note("%d%d%d%d%d",1,2,3,4,5)]] "a note takes at most 16 bytes")
expect_one_error(note.padded [[cuout_note("%d%f%d",1,2.0,3)]] "a note takes at most 16 bytes")
string(REPEAT ",1" 70 many)
expect_one_error(note.too_many "cuout_note(\"\"${many})" "a note takes at most 16 bytes")
expect_one_error(note.too_few [[cuout_note("%d%d",1)]] "the format has more conversions")
expect_one_error(note.integer_as_string [[cuout_note("%s",1)]] "the argument for %s")
expect_one_error(note.too_long [[cuout_note(TEXT_255"x")]] "a note's format has at most 255 bytes")
expect_one_error(span.not_a_literal [[cuout_span(timeline,text)]] "a span's name must be a string literal")
expect_one_error(span.string [[cuout_span(timeline,"a",text)]] "a span's payload is one number")
expect_one_error(span.wide_payload [[cuout_span(timeline,"a",1ull)]] "a span's payload is one number")
expect_one_error(span.two_payloads [[cuout_span_begin(timeline,"a",1,2)]] "a span's payload is one number")
expect_one_error(span.too_long [[cuout_span(timeline,TEXT_255"x")]] "a span's name has at most 255 bytes")
add_test(NAME compile.cxx.note.longest
         COMMAND ${cxx} -Werror -fsyntax-only "-DSTATEMENT=cuout_note(TEXT_255)" ${here}/bad_statement.cpp)
add_test(NAME compile.cxx.span.longest
         COMMAND ${cxx} -Werror -fsyntax-only "-DSTATEMENT=cuout_span(timeline,TEXT_255)" ${here}/bad_statement.cpp)

set(forms ${here}/recorder_forms.cu)
set(strict_nvcc ${nvcc} -Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Wshadow,-Werror)
foreach(mode -O3 -G -rdc=true -ewp -DCUOUT_DISABLE -DCUOUT_INLINE_SITES --extended-lambda)
  string(MAKE_C_IDENTIFIER ${mode} name)
  add_test(NAME compile.cuda.recorder.forms${name} COMMAND ${strict_nvcc} -arch=sm_75 ${mode} -c -o forms${name}.o ${forms})
endforeach()
add_test(NAME compile.cuda.recorder.forms_dlto COMMAND ${strict_nvcc} -arch=sm_90 -dlto -dc -o forms_dlto.o ${forms})
foreach(compiler ${host_compilers})
  add_test(NAME compile.${compiler}.recorder.forms COMMAND ${${compiler}} -Werror -O2 -c -o /dev/null ${forms})
  add_test(NAME compile.${compiler}.recorder.forms_disabled
           COMMAND ${${compiler}} -Werror -DCUOUT_DISABLE -o forms_disabled_${compiler} ${forms})
endforeach()

add_executable(with_nvrtc with_nvrtc.cpp)
target_link_libraries(with_nvrtc PRIVATE CUDA::nvrtc)
add_test(NAME compile.nvrtc.recorder.forms COMMAND with_nvrtc ${forms} -std=c++17 -I${include} -arch=sm_90)
add_test(NAME compile.nvrtc.recorder.forms_G COMMAND with_nvrtc ${forms} -std=c++17 -I${include} -arch=sm_75 -G)

add_test(NAME compile.cxx.recorder.offsets COMMAND ${cxx} -fsyntax-only ${here}/recorder_offsets.cpp)
add_test(NAME compile.cuda.recorder.uses COMMAND ${here}/check_uses ${CMAKE_CUDA_COMPILER} ${include})
foreach(arch ${known})
  if(arch GREATER_EQUAL 75)
    add_test(NAME compile.recorder.sm_${arch} COMMAND ${here}/check_recorder ${CMAKE_CUDA_COMPILER} ${include} ${arch})
  endif()
endforeach()

# Fails if wgmma is serialised, or if ptxas says what matches `forbidden`.
function(expect_pipelined name forbidden)
  add_test(NAME compile.wgmma.recorder.${name} COMMAND ${nvcc} -gencode=arch=compute_90a,code=sm_90a ${ARGN} -Xptxas=-v
           -cubin -o /dev/null ${here}/recorder_wgmma.cu)
  set_tests_properties(compile.wgmma.recorder.${name} PROPERTIES FAIL_REGULAR_EXPRESSION "serialized|${forbidden}")
endfunction()

set(stack "[1-9][0-9]* bytes stack")
expect_pipelined(example ${stack})
expect_pipelined(rdc ${stack} -rdc=true)
expect_pipelined(rdc_and_setmaxnreg ${stack} -rdc=true -DPRODUCER_REGISTERS=56)
expect_pipelined(56_registers "ignored|${stack}" -DPRODUCER_REGISTERS=56)
expect_pipelined(24_registers ignored -DPRODUCER_REGISTERS=24) # which spills

expect_code(recorder_disabled same -DRECORDER -DCUOUT_DISABLE)
expect_code(recorder_enabled different -DRECORDER -DCUOUT_MIN_LEVEL=CUOUT_ERROR)
add_executable(recorder_disabled recorder_disabled.cpp)
target_include_directories(recorder_disabled PRIVATE ${include})
target_compile_definitions(recorder_disabled PRIVATE CUOUT_DISABLE)
target_compile_options(recorder_disabled PRIVATE -O0)
add_test(NAME compile.out.recorder_evaluates_nothing COMMAND recorder_disabled)
add_test(NAME compile.out.recorder_needs_no_library COMMAND ${nvcc} -arch=sm_75 -G -DCUOUT_DISABLE -o forms_disabled ${forms})

add_library(recorder_mixed_half OBJECT recorder_mixed.cpp)
target_compile_definitions(recorder_mixed_half PRIVATE CUOUT_DISABLE)
add_executable(recorder_mixed recorder_mixed.cpp $<TARGET_OBJECTS:recorder_mixed_half>)
foreach(target recorder_mixed recorder_mixed_half)
  target_include_directories(${target} PRIVATE ${include})
  target_compile_options(${target} PRIVATE -O0)
endforeach()
add_test(NAME compile.out.recorder_in_one_file_of_two COMMAND recorder_mixed)
set_tests_properties(compile.out.recorder_in_one_file_of_two PROPERTIES PASS_REGULAR_EXPRESSION "^1 taken, 2 events, 1 returned")
