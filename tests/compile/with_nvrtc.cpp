/* `with_nvrtc FILE OPTIONS...` compiles a file with NVRTC, which needs no GPU. It fails at a warning too. */
#include <nvrtc.h>

#include <iostream>
#include <string>

int main(int count, char **words)
{
    nvrtcProgram program;
    size_t size;
    std::string source = "#include \"" + std::string(count > 1 ? words[1] : "") + "\"";
    if (count < 2 || nvrtcCreateProgram(&program, source.c_str(), "main.cu", 0, nullptr, nullptr))
        return 2;
    nvrtcResult result = nvrtcCompileProgram(program, count - 2, words + 2);
    nvrtcGetProgramLogSize(program, &size);
    std::string log(size, 0);
    nvrtcGetProgramLog(program, log.data());
    std::cerr << log.c_str();
    return result != NVRTC_SUCCESS || size > 1;
}
