# With debug information for host code, the breakpoint is first hit in the kernel's launch stub.
set breakpoint pending on
break alpha
commands
info cuda kernels
continue
end
run
