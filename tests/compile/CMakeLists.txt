# What the compilers must say, and must not.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(include ${PROJECT_SOURCE_DIR}/include)
set(nvcc ${CMAKE_CUDA_COMPILER} -std=c++17 -I${include})

# Writes a header that defines CALL as the caller's `call`, and sets `call_header`. nvcc would give a -D to a shell, which expands the $ in %1$d.
macro(define_call name)
  set(call_header ${CMAKE_CURRENT_BINARY_DIR}/${name}_call.h)
  file(WRITE ${call_header} "#define CALL ${call}\n")
endmacro()

function(expect_complaint name call words c_words)
  define_call(${name})
  add_test(NAME compile.cuda.${name} COMMAND ${nvcc} -arch=sm_75 -x cu -ptx -o ${name}.ptx -include ${call_header} ${here}/bad_call.c)
  set(host -I${include} -fsyntax-only -Wall "-DCALL=${call}" ${here}/bad_call.c)
  add_test(NAME compile.cxx.${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -x c++ ${host})
  set_tests_properties(compile.cuda.${name} compile.cxx.${name} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*cuout: ${words}")
  if(c_words)
    add_test(NAME compile.c.${name} COMMAND ${CMAKE_C_COMPILER} -std=c11 ${host})
    set_tests_properties(compile.c.${name} PROPERTIES PASS_REGULAR_EXPRESSION "warning[^\n]*${c_words}")
  endif()
endfunction()

expect_complaint(too_few [["%d %d",1]] "the format has more conversions" -Wformat)
expect_complaint(integer_as_string [["%s",1]] "the argument for %s" -Wformat)
expect_complaint(store [["%n",1]] "%n is not supported" -Wformat)
expect_complaint(unknown [["%y",1]] "the format has an unknown conversion" -Wformat)
expect_complaint(too_wide [["%5000d",1]] "a width or" "")
expect_complaint(mixed_positions [["%1$d %d",1,2]] "give every conversion" -Wformat)
expect_complaint(mixed_star [["%2$*d",1,2]] "give every conversion" -Wformat)
expect_complaint(position_zero [["%0$d",1]] "a position" -Wformat)
expect_complaint(gap [["%2$d",1,2]] "the format's positions leave out" "")
expect_complaint(position_too_far [["%1$d %2$d",1]] "the format has more conversions" -Wformat)
expect_complaint(percent_before_a_word [["50% busy",1]] "the format has an unknown conversion" "")
string(REPEAT ",1" 65 many)
expect_complaint(too_many "\"\"${many}" "a call takes at most 64" "")

# The headers are system headers here, as they are once installed, and the host compiler has -Werror.
function(expect_warning name call words)
  define_call(${name})
  add_test(NAME compile.cuda.warns.${name}
           COMMAND ${here}/warns ${words} ${CMAKE_CUDA_COMPILER} -std=c++17 -isystem ${include} -Xcompiler=-Werror -arch=sm_75 -x cu
                   -ptx -o ${name}.ptx -include ${call_header} ${here}/bad_call.c)
  add_test(NAME compile.cxx.warns.${name}
           COMMAND ${here}/warns ${words} ${CMAKE_CXX_COMPILER} -std=c++17 -x c++ -isystem ${include} -fsyntax-only -Wall -Wpedantic
                   -Werror "-DCALL=${call}" ${here}/bad_call.c)
endfunction()

expect_warning(braces [["x={}",1]] "a printf format does not fill in {}. use cuout_print")
expect_warning(extra_argument [["%d",1,2]] "the call has more arguments")
expect_warning(real_as_integer [["%d",1.5f]] "a floating-point argument needs")
expect_warning(string_as_real [["%1$s %1$f","a"]] "a pointer or a string")
expect_warning(real_as_star [["%*d",1.5,1]] "the argument for . is not")
add_test(NAME compile.nvrtc.warns COMMAND with_nvrtc ${here}/bad_call.c -std=c++17 -I${include} -arch=sm_90 [[-DCALL="%d",1.5f]])
set_tests_properties(compile.nvrtc.warns PROPERTIES PASS_REGULAR_EXPRESSION "warning[^\n]*cuout: a floating-point argument")
add_test(NAME compile.cuda.warns.switched_off
         COMMAND ${nvcc} -Werror=all-warnings -DCUOUT_NO_FORMAT_WARNINGS -arch=sm_75 -x cu -ptx -o /dev/null [[-DCALL="%d"\,1.5f]]
                 ${here}/bad_call.c)
add_test(NAME compile.cuda.warns.not_of_good_formats
         COMMAND ${nvcc} -Werror=all-warnings -arch=sm_75 -ptx -o /dev/null ${here}/good_formats.cu)

function(expect_c_note_complaint name call words)
  add_test(NAME compile.c.note_${name}
           COMMAND ${CMAKE_C_COMPILER} -std=c11 -I${include} -fsyntax-only -Wall "-DCALL=${call}" ${here}/bad_c_note.c)
  set_tests_properties(compile.c.note_${name} PROPERTIES PASS_REGULAR_EXPRESSION "(error|warning)[^\n]*${words}")
endfunction()

expect_c_note_complaint(string [["%s","a"]] "a note takes only numbers")
expect_c_note_complaint(five_ints [["%d%d%d%d%d",1,2,3,4,5]] "a note takes at most 16 bytes")
expect_c_note_complaint(three_floats [["%f%f%f",1.f,2.f,3.f]] "a note takes at most 16 bytes")
expect_c_note_complaint(gap [["%d%f%d",1,2.,3]] "a note takes at most 16 bytes")
expect_c_note_complaint(wrong_type [["%f",1]] -Wformat)
expect_c_note_complaint(variable_format must_be_a_literal "expected")

add_test(NAME compile.cuda.short_macros COMMAND ${nvcc} -arch=sm_75 -c ${here}/short_macros.cu)

add_test(NAME compile.cuda.copy_numbers COMMAND ${here}/check_copies ${CMAKE_CUDA_COMPILER} ${include})
add_test(NAME compile.cuda.idle_record COMMAND ${here}/check_idle_record ${CMAKE_CUDA_COMPILER} ${include})

# The built-in printf is the control: it shows that this check can fail.
foreach(rdc false true)
  foreach(site cuout built_in)
    add_test(NAME compile.wgmma.${site}.rdc_${rdc}
             COMMAND ${nvcc} -gencode=arch=compute_90a,code=sm_90a -rdc=${rdc} -Xptxas=-v -cubin -o ${site}_${rdc}.cubin -DSITE=${site} ${here}/wgmma.cu)
  endforeach()
  set_tests_properties(compile.wgmma.cuout.rdc_${rdc} PROPERTIES FAIL_REGULAR_EXPRESSION "C75[01][0-9]")
  set_tests_properties(compile.wgmma.built_in.rdc_${rdc} PROPERTIES PASS_REGULAR_EXPRESSION "wgmma[^ ]* instructions are serialized")
endforeach()

# Each architecture that the toolkit knows, and those with setmaxnreg, whose sites differ.
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9]+" known "${known}")
foreach(arch ${known})
  if(arch GREATER_EQUAL 75)
    add_test(NAME compile.registers.sm_${arch} COMMAND ${here}/check_registers ${CMAKE_CUDA_COMPILER} ${include} ${arch})
    add_test(NAME compile.registers.rdc.sm_${arch} COMMAND ${here}/check_linked_registers ${CMAKE_CUDA_COMPILER} ${include} ${arch})
    add_test(NAME compile.stack.sm_${arch} COMMAND ${here}/check_stack ${CMAKE_CUDA_COMPILER} ${include} ${arch})
  endif()
  if(arch MATCHES "^(90|100|120)$")
    add_test(NAME compile.registers.sm_${arch}a COMMAND ${here}/check_registers ${CMAKE_CUDA_COMPILER} ${include} ${arch}a)
    foreach(way called inline)
      set(name compile.few_registers.sm_${arch}a.${way})
      add_test(NAME ${name}
               COMMAND ${nvcc} -gencode=arch=compute_${arch}a,code=sm_${arch}a $<IF:$<STREQUAL:${way},inline>,-D,-U>CUOUT_INLINE_SITES
                       -cubin -o /dev/null ${here}/few_registers.cu)
      set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "C7[56][0-9][0-9]" TIMEOUT 120)
    endforeach()
    add_test(NAME compile.registers.debug.sm_${arch} COMMAND ${here}/check_registers ${CMAKE_CUDA_COMPILER} ${include} ${arch} -G)
    add_test(NAME compile.stack.debug.sm_${arch} COMMAND ${here}/check_stack ${CMAKE_CUDA_COMPILER} ${include} ${arch} -G)
    add_test(NAME compile.stack.rdc.sm_${arch} COMMAND ${here}/check_stack ${CMAKE_CUDA_COMPILER} ${include} ${arch} -rdc=true)
  endif()
endforeach()

# Release 0.1's headers are the control: they show that the check of registers can fail.
add_test(NAME compile.registers.released
         COMMAND ${here}/check_registers ${CMAKE_CUDA_COMPILER} ${PROJECT_SOURCE_DIR}/tests/abi/0.1/include 90)
set_tests_properties(compile.registers.released PROPERTIES PASS_REGULAR_EXPRESSION "stencil<.Site.2> has [0-9]+ registers")

add_test(NAME compile.c.per_thread_stream COMMAND ${CMAKE_C_COMPILER} -std=c11 -I${include} -fsyntax-only -Wall -Werror
         -DCUDA_API_PER_THREAD_DEFAULT_STREAM ${here}/per_thread_stream.c)
add_test(NAME compile.c.own_names COMMAND ${CMAKE_C_COMPILER} -std=c11 -I${include} -fsyntax-only ${here}/own_names.c)
add_test(NAME compile.cxx.own_names
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -x c++ -I${include} -fsyntax-only ${here}/own_names.c)
add_test(NAME compile.cuda.own_names COMMAND ${nvcc} -arch=sm_75 -x cu -c ${here}/own_names.c)
add_test(NAME compile.cuda.extensible_whole_program COMMAND ${nvcc} -arch=sm_75 -ewp -x cu -cubin -o /dev/null ${here}/own_names.c)

# C++20 warns of some uses of volatile.
add_test(NAME compile.cuda.cxx20 COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 -I${include} -Werror=all-warnings
         -gencode=arch=compute_90a,code=sm_90a -c ${here}/few_registers.cu)

function(expect_code name expected)
  add_test(NAME compile.out.${name} COMMAND ${here}/same_code ${name} ${CMAKE_CUDA_COMPILER} -DSITES ${ARGN})
  set_tests_properties(compile.out.${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${expected}\n$")
endfunction()

expect_code(disabled same -DASSERTS -DCUOUT_DISABLE)
expect_code(below_the_least_level same -DCUOUT_MIN_LEVEL=CUOUT_ERROR)
expect_code(at_the_least_level different -DCUOUT_MIN_LEVEL=CUOUT_WARN)
add_test(NAME compile.out.needs_no_library COMMAND ${nvcc} -arch=sm_75 -DSITES -DASSERTS -DCUOUT_DISABLE -o disabled ${here}/compiled_out.cu)

include(recorder.cmake)
include(print.cmake)
include(no_library.cmake)

set(c ${CMAKE_C_COMPILER} -std=c11 -I${include})
foreach(compiler c ${host_compilers})
  add_test(NAME compile.${compiler}.common_macros COMMAND ${${compiler}} -Werror -fsyntax-only ${here}/common_macros.c)
endforeach()
add_test(NAME compile.cuda.common_macros COMMAND ${nvcc} -arch=sm_75 -x cu -c ${here}/common_macros.c)
add_test(NAME compile.nvrtc.common_macros COMMAND with_nvrtc ${here}/common_macros.c -std=c++17 -I${include} -arch=sm_90)
set(check_macros ${here}/check_macros ${PROJECT_SOURCE_DIR})
add_test(NAME compile.c.every_macro COMMAND ${check_macros} cuout/builtin.h ${CMAKE_C_COMPILER} -std=c11)
foreach(compiler ${host_compilers})
  add_test(NAME compile.${compiler}.every_macro COMMAND ${check_macros} cuout/cuout.hpp ${${compiler}})
endforeach()
foreach(header cuout.h cuout/dropin.cuh cuout/compat/cuPrintf.cuh)
  get_filename_component(name ${header} NAME_WE)
  add_test(NAME compile.cuda.every_macro.${name}
           COMMAND ${check_macros} ${header} ${CMAKE_CUDA_COMPILER} -std=c++17 -arch=sm_90 -x cu)
endforeach()
