/* The notes file: who can read it, how long it lasts, and what happens where there can be none. */
#include "seats.h"
#include "support.h"
#include "wrap.h"

#include "os/shared_file.h"

#include <fcntl.h>
#include <sys/stat.h>

static uint64_t room = UINT64_MAX;

WRAPS(cuo_shared_file_room);
uint64_t WRAPPER(cuo_shared_file_room)(int fd)
{
    return room == UINT64_MAX ? REAL(cuo_shared_file_room)(fd) : room;
}

CASE(what_is_no_notes_file_is_refused_by_name)
{
    fail_with("cuout where scratch", 1, "scratch is not a notes file");
    fail_with("echo some other text >a; cuout where a", 1, "a is not a notes file");
    fail_with("cuout where absent", 1, "cannot open absent");
    fail_with("printf '\\211CUONOTE\\2\\0\\0\\0' >a; cuout where a", 1, "version 2, and this cuout reads version 1");
    fail_with("printf '\\211CUONOTE\\1\\0\\0\\0' >a; cuout where a", 1, "cut short in its header");
}

#ifdef __linux__
#include <sys/resource.h>

static struct own_table table;

static const char *here(void)
{
    static char folder[4096];
    assert_non_null(getcwd(folder, sizeof folder));
    setenv("CUOUT_NOTES_DIR", folder, 1);
    return folder;
}

static int add_noted_table(const char *folder)
{
    int status = cuo_notes_add_table(&table, folder, 0, 64, MIB);
    uint64_t now = wall_time();
    LEAVE(sit(&table, 0, 1, 0, 0, now), site_in(&table, "", "in the table", 1), now, 0);
    return status;
}

static const char *own_report(void)
{
    static char text[4096];
    assert_true(cuout_where(NULL, 0, text, sizeof text) > 0);
    return text;
}

LINUX_CASE(only_its_owner_can_read_it_and_its_pages_are_allocated)
{
    umask(0);
    OK(add_noted_table(here()));
    struct stat file;
    assert_int_equal(stat(cuo_notes_path(), &file), 0);
    assert_int_equal(file.st_mode & 07777, 0600);
    assert_int_equal(file.st_size, CUO_NOTES_ALIGNMENT + table.size);
    assert_true(file.st_blocks * 512 >= file.st_size);
    PRINTS("ls -l /proc/$$/fd | grep -c '[.]notes' || true", "0\n");
    cuo_notes_end(false);
    assert_null(cuo_notes_path());
    OK(add_noted_table(here())); /* as from a static destructor */
    PRINTS("ls", "scratch\n");
}

CHILD(notes_and_exits)
{
    cuout_note("step %d of %d", 3, 4);
}

CHILD(notes_and_is_killed)
{
    notes_and_exits();
    be_killed();
}

LINUX_CASE(it_outlives_a_kill_and_not_a_clean_exit)
{
    here();
    PRINTS("$SELF notes_and_exits; ls", "scratch\n");
    CONTAINS(run_shell("cuout where").err, "none of your jobs has notes in /");
    assert_int_equal(run_shell("RANK=3 $SELF notes_and_is_killed; exit $?").status, KILLED);
    const char *text = succeed("cuout where \" $(ls cuout-* | cut -d- -f2) \"");
    CONTAINS(text, "rank 3, process ");
    CONTAINS(text, "): killed; ages are as of its last note, at 2");
    CONTAINS(text, "0 ns old: step 3 of 4  [notes_file.c:");
    CONTAINS(succeed("cuout where cuout-*.notes"), "step 3 of 4");
    CONTAINS(succeed("cuout where"), "     3  killed  ");
    fail_with("cuout where 2147483647", 1, "there is no such process, and a clean exit removes the file");
    fail_with("cuout where $$; exit $?", 1, "it has left no note");
    fail_with("CUOUT_NOTES_DIR=here cuout where", 2, "CUOUT_NOTES_DIR");
    fail_with("mkfifo pipe; cuout where pipe", 1, "pipe is not a notes file");
    fail_with("head -c 70000 cuout-*.notes >cut; cuout where cut", 1, "cut short in table 0");
}

LINUX_CASE(a_running_job_is_found_wherever_its_file_is)
{
    OK(add_noted_table(here()));
    char script[128];
    CONTAINS(succeed("cuout where"), "  running  ");
    snprintf(script, sizeof script, "CUOUT_NOTES_DIR=/absent cuout where %d", getpid());
    CONTAINS(succeed(script), "): running\n");
    table.entry->has_faulted = 1;
    cuo_notes_end(true);
    CONTAINS(succeed("cuout where"), "  exited after a fault  ");
}

/* The child outlives its parent, until its standard input ends. */
CHILD(forks_and_is_killed)
{
    int ready[2];
    char byte;
    cuout_note("parent");
    if (pipe(ready))
        return;
    if (!fork()) {
        close(ready[1]);
        _exit((int)read(STDIN_FILENO, &byte, 1));
    }
    close(ready[1]);
    if (!read(ready[0], &byte, 1))
        be_killed();
}

LINUX_CASE(a_forked_child_does_not_keep_a_killed_job_alive)
{
    here();
    CONTAINS(run_shell("mkfifo in; exec 3<>in; $SELF forks_and_is_killed <in 3>&-; cuout where; exit").out,
             "  killed  ");
}

LINUX_CASE(a_missing_folder_leaves_notes_in_memory)
{
    FAILS(add_noted_table("/absent/folder"), CUOUT_ERR_IO, "/absent/folder: No such file or directory");
    assert_null(cuo_notes_path());
    CONTAINS(own_report(), "in the table");
    struct outcome outcome = run_shell("CUOUT_NOTES_DIR=/absent $SELF notes_and_exits");
    assert_int_equal(outcome.status, 0);
    CONTAINS(outcome.err, "set CUOUT_NOTES_DIR");
}

LINUX_CASE(a_table_takes_at_most_half_of_the_free_space)
{
    room = 0;
    FAILS(add_noted_table(here()), CUOUT_ERR_IO, "--shm-size");
    PRINTS("ls", "scratch\n");
    room = 2 * table.size - 1;
    FAILS(add_noted_table(here()), CUOUT_ERR_IO, "more than half of the");
    CONTAINS(own_report(), "in the table");
    CONTAINS(succeed("cuout where *.notes"), "Some notes are missing");
    room++;
    OK(add_noted_table(here()));
    CONTAINS(succeed("cuout where *.notes"), "in the table");
}

LINUX_CASE(a_limit_on_file_sizes_does_not_end_the_job)
{
    struct rlimit limit, lower;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    lower = (struct rlimit){MIB / 2, limit.rlim_max};
    const char *folder = here();
    setrlimit(RLIMIT_FSIZE, &lower);
    int status = add_noted_table(folder);
    setrlimit(RLIMIT_FSIZE, &limit);
    FAILS(status, CUOUT_ERR_IO, "File too large");
}

LINUX_CASE(only_old_or_surplus_files_of_ended_jobs_are_cleared_up)
{
    OK(add_noted_table(here()));
    run_shell("$SELF notes_and_is_killed; exit"); /* its file is made old below, and its note stays new */
    succeed("touch gone cuout-1-00000001.notes cuout-1-00000001.notes.saved cuout-mine.notes; ln -s scratch "
            "cuout-2-00000002.notes;"
            "mkdir cuout-3-00000003.notes; touch -h -d '25 hours ago' *; ls >before;"
            "$SELF notes_and_exits; ls | diff before - | grep '^[<>]' >gone || true");
    assert_string_equal(read_file("gone"), "< cuout-1-00000001.notes\n");
    PRINTS("for i in $(seq 101 140); do touch -d \"$i minutes ago\" cuout-$i-0000abcd.notes; done;"
           "$SELF notes_and_exits; ls *abcd.notes | sed -n '1p;$p'",
           "cuout-101-0000abcd.notes\ncuout-131-0000abcd.notes\n");
    assert_int_equal(access(cuo_notes_path(), F_OK), 0);
}
#endif
