/* sbx.exe: runs a command in a sandbox. */
#include "common/env.h"
#include "common/nearest.h"
#include "common/options.h"
#include "common/path.h"
#include "common/win/console.h"
#include "common/win/file.h"
#include "common/win/process.h"
#include "sandbox/guard/win/run_guard.h"
#include "sandbox/launcher/win/backends.h"
#include "sandbox/plan/plan_print.h"
#include "sandbox/plan/win/caller.h"
#include "sandbox/plan/win/own_folders.h"
#include "sandbox/plan/win/windows_disk.h"
#include "sandbox/proxy/win/dialler.h"
#include "sandbox/why/win/watched_run.h"
#include "sandbox/why/win/why.h"
#include "sandbox/wine/win/backend.h"
#include "sandbox/wine/win/inside.h"
#include "sandbox/wine/win/linux_disk.h"

#include <string.h>

static const char usage[] =
    "Usage: sbx run [OPTIONS] -- COMMAND...    run a command in the sandbox\n"
    "       sbx plan [--json] [OPTIONS]        show what a run would allow and change\n"
    "       sbx why [OPTIONS] PATH|HOST        say whether it is allowed, and by which rule\n"
    "       sbx setup | doctor | uninstall     prepare, check or remove a back end\n"
    "       sbx SUBCOMMAND --help              say more about one, with an example\n"
    "\n"
    "A command reads all but your credential stores, writes in the workspace and a private temp\n"
    "folder, leaves alone what git, editors and agents would run, and has no network.\n";

static const char policy_options[] =
    "  --workspace DIR       the workspace (default: the current folder)\n"
    "  --writable-root DIR   one more writable folder; repeatable\n"
    "  --deny-read PATH      a file, folder or glob that cannot be read; repeatable\n"
    "  --allow-read PATH     a credential store, or a part of one, to show; repeatable\n"
    "  --deny-write PATH     a file, folder or glob to protect; repeatable\n"
    "  --allow-write PATH    a path that would be protected, to leave open; repeatable\n"
    "  --read-only           write only in the temp folder\n"
    "  --network             allow the network\n"
    "  --allow-host HOST     allow HOST[:PORT] or *.DOMAIN, through a proxy; repeatable\n"
    "  --deny-host HOST      an exception to --allow-host; repeatable\n"
    "  --allow-loopback      allow connections to this machine alone\n"
    "  --allow-git           allow writing in .git, except what makes git run programs\n"
    "  --env NAME[=VALUE]    set a variable, or keep a secret one; repeatable\n"
    "  --unset-env GLOB      remove the variables that match; repeatable\n"
    "  --timeout SECONDS     end the command and all that it started\n"
    "  --report FILE         write what was denied to FILE, as JSON\n";

static const char common_options[] =
    "  --config FILE         settings (default: %USERPROFILE%\\.sbx\\config.toml)\n"
    "  --backend NAME        elevated (Windows' default), unelevated, or wine (Wine's default)\n";

static const char exit_codes[] =
    "The exit code is the command's, or 124 (timed out), 125 (sbx failed), 126 (the command\n"
    "cannot run) or 127 (it was not found).\n";

/* What every subcommand starts from. */
typedef struct {
    Arena arena;
    Error error;
    Policy policy;
    Caller caller;
    const Backend *backend;
    const Plan *plan; /* once it is resolved */
    bool json;
    bool owes_report; /* it is a run, which has not got as far as watched_run */
    DWORD exit_code;  /* the command's, or a failure's if that is not SBX_EXIT_FAILURE */
} Invocation;

static bool refuse_command(Invocation *in, const Plan *plan, const char *name)
{
    bool bare = !strpbrk(name, "\\/:");
    const char *path = path_is_absolute(name) ? name : path_join(&in->arena, plan->folder, name);
    if (!bare && file_exists(path)) {
        in->exit_code = SBX_EXIT_CANNOT_RUN;
        return error_set(&in->error, "run", name, "it is not a program");
    }
    in->exit_code = SBX_EXIT_NOT_FOUND;
    error_set(&in->error, "run", name, bare ? "it is not on PATH" : "it does not exist");
    const char *here = str_format(&in->arena, ".\\%s", name);
    if (bare && process_find(&in->arena, here, plan->folder, in->caller.env))
        return error_remedy(&in->error, "For the one in the current folder, write %s", here);
    return bare && error_remedy(&in->error, "A command built into cmd needs `cmd /c` before it.");
}

/* A run first sweeps for those that were killed, or it would take what they left for the user's. */
static bool make_plan(Invocation *in, bool to_run, Plan *plan)
{
    enum { LONGEST_FOLDER = MAX_PATH - 2 };
    StrList command = in->policy.command;
    if (!caller_adapt(&in->arena, &in->policy, in->backend, &in->caller, &in->error))
        return false;
    const StrList beside =
        to_run ? run_guard_recover(&in->arena, in->caller.disk, in->caller.state) : (StrList){0};
    if (!resolve_plan(&in->arena, &in->policy, &in->caller, plan, &in->error))
        return false;
    plan->beside = beside;
    in->plan = arena_copy(&in->arena, plan, sizeof *plan);
    if (plan->network == NETWORK_LOOPBACK && !dialler_check_denials(&plan->hosts, &in->error))
        return false;
    /* Windows refuses a longer one. Wine overruns a buffer of its own, in the new process. */
    if (wcslen(wide_from(&in->arena, plan->folder)) > LONGEST_FOLDER) {
        error_set(&in->error, "work in", plan->folder,
                  "a program can start only in a folder of at most %d characters", LONGEST_FOLDER);
        return error_remedy(&in->error, "Move the folder, or start in one above it.");
    }
    if (!command.count)
        return true;
    StrList env = env_get(plan->env, "PATH") ? plan->env : in->caller.env;
    const char *program = process_find(&in->arena, command.items[0], plan->folder, env);
    if (!program)
        return refuse_command(in, plan, command.items[0]);
    strlist_extend(&in->arena, &plan->command, command);
    plan->command.items[0] = program;
    return true;
}

static bool run(Invocation *in)
{
    Plan plan;
    HANDLE held = NULL;
    if (!in->policy.command.count) {
        error_set(&in->error, "run", NULL, "no command is given");
        return error_remedy(&in->error, "Write: sbx run [OPTIONS] -- COMMAND...");
    }
    if (in->backend->warm_up)
        in->backend->warm_up();
    if (!make_plan(in, true, &plan) || !own_folders_make(&in->arena, &plan, &held, &in->error))
        return false;
    in->exit_code = SBX_EXIT_FAILURE;
    in->owes_report = false;
    bool ran = watched_run(&in->arena, in->backend, &in->caller, &plan, in->policy.report,
                           &in->exit_code, &in->error);
    own_folders_leave(&in->arena, &plan, held);
    return ran;
}

static bool show_plan(Invocation *in)
{
    Plan plan;
    StrList changes = {0};
    if (!make_plan(in, false, &plan) ||
        !in->backend->describe(&in->arena, &plan, &changes, &in->error))
        return false;
    const char *text =
        (in->json ? plan_print_json : plan_print_text)(&in->arena, &plan, in->caller.env, changes);
    return console_out("%s", text) || system_error(&in->error, "write", "the plan");
}

static bool why(Invocation *in)
{
    Plan plan;
    return why_check(&in->policy, &in->error) && make_plan(in, false, &plan) &&
           why_answer(&in->arena, in->backend, &in->policy, &plan, in->json, &in->error);
}

static bool setup(Invocation *in)
{
    return in->backend->setup(&in->arena, in->caller.state, &in->error);
}

static bool doctor(Invocation *in)
{
    Plan plan;
    HANDLE held = NULL;
    strlist_add(&in->arena, &in->policy.command, system_file(&in->arena, "cmd.exe"));
    strlist_extend(&in->arena, &in->policy.command, str_split(&in->arena, "/d /c exit 0", ' '));
    if (!make_plan(in, true, &plan) || !own_folders_make(&in->arena, &plan, &held, &in->error))
        return false;
    bool sound = in->backend->doctor(&in->arena, &plan, &in->error);
    own_folders_leave(&in->arena, &plan, held);
    return sound;
}

static bool uninstall(Invocation *in)
{
    return in->backend->uninstall(&in->arena, in->caller.state, &in->error) &&
           own_folders_remove(&in->arena, in->caller.state, &in->error);
}

typedef struct {
    const char *name;
    bool (*perform)(Invocation *in);
    bool takes_command; /* and the options of a policy */
    const char *operands, *purpose, *example;
} Subcommand;

static const Subcommand subcommands[] = {
    {"run", run, true, "[OPTIONS] -- COMMAND...", "Runs a command in the sandbox.",
     "--network -- npm install"},
    {"plan", show_plan, true, "[--json] [OPTIONS] [-- COMMAND...]",
     "Shows what a run would allow and change, as text or as JSON. Changes nothing.",
     "--writable-root ..\\shared"},
    {"why", why, true, "[--json] [OPTIONS] PATH|HOST",
     "Says whether a run would allow it, by which rule, and what would change that.",
     "registry.example.com"},
    {"setup", setup, false, "[OPTIONS]",
     "Prepares a back end. Only elevated needs this, and asks for an administrator.",
     "--backend elevated"},
    {"doctor", doctor, false, "[OPTIONS]",
     "Checks a back end by running a command in it. Exits with 125 if there is a fault.",
     "--backend unelevated"},
    {"uninstall", uninstall, false, "[OPTIONS]",
     "Takes back what a back end changed on this machine, and removes the caches.",
     "--backend elevated"},
};

static const Subcommand *find_subcommand(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        if (str_equal(name, subcommands[i].name))
            return &subcommands[i];
    return NULL;
}

/* Of one subcommand, or of them all if it is NULL. */
static const char *help(Arena *arena, const Subcommand *of)
{
    if (!of)
        return str_format(arena, "%s\n%s%s\n%s", usage, policy_options, common_options, exit_codes);
    return str_format(arena, "Usage: sbx %s %s\n\n%s\n\n%s%s\n%sExample: sbx %s %s\n", of->name,
                      of->operands, of->purpose, of->takes_command ? policy_options : "",
                      common_options, of->perform == run ? exit_codes : "", of->name, of->example);
}

static const Backend *const backends[BACKEND_COUNT] = {
    [BACKEND_ELEVATED] = &elevated_backend,
    [BACKEND_UNELEVATED] = &unelevated_backend,
    [BACKEND_WINE] = &wine_backend,
};

static bool dispatch(Invocation *in, StrList words)
{
    const Subcommand *subcommand = find_subcommand(words.items[0]);
    StrList names = {0}, rest = {words.items + 1, words.count - 1};
    if (!subcommand) {
        for (size_t i = 0; i < COUNT_OF(subcommands); i++)
            strlist_add(&in->arena, &names, subcommands[i].name);
        error_set(&in->error, "use", words.items[0], "there is no such subcommand");
        return error_remedy(&in->error, "%s", nearest_advice(&in->arena, words.items[0], names));
    }
    in->owes_report = subcommand->perform == run;
    in->policy.takes_subjects = subcommand->perform == why;
    bool *json = subcommand->perform == show_plan || subcommand->perform == why ? &in->json : NULL;
    if (!policy_parse(&in->arena, rest, &in->policy, json, &in->error) ||
        !caller_read(&in->arena, &in->policy, &in->caller, &in->error))
        return false;
    if (in->policy.command.count && !subcommand->takes_command)
        return error_set(&in->error, "use", words.items[0], "it takes no command");
    in->backend = backends[in->caller.backend];
    return subcommand->perform(in);
}

static int fail(Invocation *in)
{
    const DWORD exit_code = in->exit_code ? in->exit_code : SBX_EXIT_FAILURE;
    console_error("sbx", &in->error);
    if (in->owes_report && in->policy.report) {
        /* Under Wine, Windows' calls do not show the links that a command made. */
        const Disk *disk = in->plan ? in->plan->disk : linux_disk(error_ignored());
        watched_run_refused(&in->arena, disk ? disk : &windows_disk, in->plan, in->policy.report,
                            exit_code, &in->error);
    }
    return (int)exit_code;
}

int wmain(int count, wchar_t **arguments);

int wmain(int count, wchar_t **arguments)
{
    static Invocation in;
    arena_exhausted_exit_code = SBX_EXIT_FAILURE;
    StrList words = wide_arguments(&in.arena, count, arguments);
    if (!words.count) {
        console_err("%s", help(&in.arena, NULL));
        return SBX_EXIT_FAILURE;
    }
    bool help_first = str_equal(words.items[0], "help") || str_equal(words.items[0], "/?");
    if (help_first || options_ask_for_help(words))
        return console_out("%s", help(&in.arena, find_subcommand(words.items[help_first])))
                   ? 0
                   : SBX_EXIT_FAILURE;
    if (str_equal(words.items[0], "--version"))
        return console_out("sbx " SBX_VERSION "\n") ? 0 : SBX_EXIT_FAILURE;
    if (str_equal(words.items[0], INSIDE_SUBCOMMAND))
        return inside_main();
    if (str_equal(words.items[0], RUN_GUARD_SUBCOMMAND)) {
        const Disk *const disks[] = {&windows_disk, linux_disk(error_ignored())};
        return run_guard_main((StrList){words.items + 1, words.count - 1}, disks, COUNT_OF(disks));
    }
    return dispatch(&in, words) ? (int)in.exit_code : fail(&in);
}
