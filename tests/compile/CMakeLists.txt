# What the compilers must say, and must not.

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(nvcc ${CMAKE_CUDA_COMPILER} -std=c++17 -I${PROJECT_SOURCE_DIR}/include)

function(expect_complaint name call words c_words)
  string(REPLACE "," "\\," for_nvcc "${call}")
  add_test(NAME compile.cuda.${name} COMMAND ${nvcc} -arch=sm_75 -x cu -ptx -o ${name}.ptx "-DCALL=${for_nvcc}" ${here}/bad_call.c)
  set(host -I${PROJECT_SOURCE_DIR}/include -fsyntax-only -Wall "-DCALL=${call}" ${here}/bad_call.c)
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
string(REPEAT ",1" 65 many)
expect_complaint(too_many "\"\"${many}" "a call takes at most 64" "")

add_test(NAME compile.cuda.short_macros COMMAND ${nvcc} -arch=sm_75 -c ${here}/short_macros.cu)

# The built-in printf is the control: it shows that this check can fail.
foreach(rdc false true)
  foreach(site cuout built_in)
    add_test(NAME compile.wgmma.${site}.rdc_${rdc}
             COMMAND ${nvcc} -gencode=arch=compute_90a,code=sm_90a -rdc=${rdc} -Xptxas=-v -cubin -o ${site}_${rdc}.cubin -DSITE=${site} ${here}/wgmma.cu)
  endforeach()
  set_tests_properties(compile.wgmma.cuout.rdc_${rdc} PROPERTIES FAIL_REGULAR_EXPRESSION "C75[01][0-9]")
  set_tests_properties(compile.wgmma.built_in.rdc_${rdc} PROPERTIES PASS_REGULAR_EXPRESSION "wgmma[^ ]* instructions are serialized")
endforeach()

function(expect_code name verdict)
  add_test(NAME compile.out.${name} COMMAND ${here}/same_code ${name} ${CMAKE_CUDA_COMPILER} -DSITES ${ARGN})
  set_tests_properties(compile.out.${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${verdict}\n$")
endfunction()

expect_code(disabled same -DASSERTS -DCUOUT_DISABLE)
expect_code(below_the_least_level same -DCUOUT_MIN_LEVEL=CUOUT_ERROR)
expect_code(at_the_least_level different -DCUOUT_MIN_LEVEL=CUOUT_WARN)
add_test(NAME compile.out.needs_no_library COMMAND ${nvcc} -arch=sm_75 -DSITES -DASSERTS -DCUOUT_DISABLE -o disabled ${here}/compiled_out.cu)
