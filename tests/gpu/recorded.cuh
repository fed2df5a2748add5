/* What the tests of notes and spans share: running the command, and reading back what was recorded. */
#pragma once

#include "harness.cuh"

#include <glob.h>

/* Runs a shell command, checks its exit status, and returns its stdout. */
inline std::string output_of(const std::string &command, int status = 0)
{
    std::string all;
    char piece[65536];
    FILE *pipe = popen(command.c_str(), "r");
    for (size_t size; (size = fread(piece, 1, sizeof piece, pipe)) > 0;)
        all.append(piece, size);
    int ending = pclose(pipe);
    SAME(WEXITSTATUS(ending), status);
    return all;
}

/* Returns the path of a process's notes file, or an empty string. */
inline std::string notes_file_of(pid_t process)
{
    glob_t found;
    std::string pattern = "/dev/shm/cuout-" + std::to_string(process) + "-*.notes";
    std::string path = glob(pattern.c_str(), 0, nullptr, &found) ? "" : found.gl_pathv[0];
    globfree(&found);
    return path;
}

struct Note {
    long long launch;
    unsigned block[3], warp;
    unsigned long long age_us;
    unsigned place; /* zero for a warp's latest */
    std::string text;
};

inline std::vector<Note> notes_of(pid_t process = getpid(), int snapshots = 1)
{
    std::vector<Note> notes;
    for (const std::string &line :
         lines_of(output_of("'" LIST_NOTES "' " + notes_file_of(process) + " " + std::to_string(snapshots)))) {
        Note note;
        int used = 0;
        SAME(sscanf(line.c_str(), "%lld %u %u %u %u %llu %u %n", &note.launch, &note.block[0], &note.block[1],
                    &note.block[2], &note.warp, &note.age_us, &note.place, &used),
             7);
        note.text = line.substr(used);
        notes.push_back(note);
    }
    return notes;
}

struct Span : cuout_span_info {
    std::string called;
};

/* Returns a capture file's spans. Its losses go into `*losses`, and fail the test if that is NULL. */
inline std::vector<Span> spans_of(const std::string &path, std::string *losses = nullptr)
{
    std::vector<Span> all;
    cuout_spans *spans;
    cuout_span_info info;
    size_t count;
    OK(cuout_spans_open(&spans, path.c_str(), nullptr));
    for (int status; (status = cuout_spans_read(spans, &info, sizeof info, 1, &count)) != CUOUT_END;) {
        CHECK(!status || status == CUOUT_ERR_DAMAGED || losses); /* a file that is still open counts as damaged */
        if (status == CUOUT_ERR_LOST)
            *losses += cuout_last_error();
        if (!status)
            all.push_back({info, info.name});
    }
    OK(cuout_spans_close(spans));
    return all;
}

/* A capture file that is the default output. */
struct Recording : TempFile {
    cuout_output *out;
    explicit Recording(void (*choose)(cuout_options &) = [](cuout_options &) {})
    {
        cuout_options options = CUOUT_OPTIONS_INIT;
        options.format = CUOUT_CAPTURE;
        choose(options);
        OK(cuout_attach());
        OK(cuout_open_path(&out, path.c_str(), &options));
        OK(cuout_set_default(out));
    }
    std::vector<Span> spans(std::string *losses = nullptr) const
    {
        OK(cuout_sync(nullptr));
        return spans_of(path, losses);
    }
};

inline int count_multiprocessors()
{
    int count;
    OK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

__device__ inline void spin_for(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
}
