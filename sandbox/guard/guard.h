/* What was closed when a command started. A back end closes files, and not their names, so another
 * program can open a name by replacing its file; and no back end can close a name in a folder that
 * does not exist yet. A guard notices the first, and tells the sweep what is new. */
#ifndef SANDBOX_GUARD_GUARD_H
#define SANDBOX_GUARD_GUARD_H

#include "sandbox/plan/plan.h"

/* Lists on one line have an item each for the same things. */
typedef struct {
    const char *state; /* Plan.state */
    StrList roots, allowed;
    StrList openings, unguarded;
    bool allow_git;
    StrList closed, identities, texts;   /* a small file's contents, or "" */
    StrList git_data;                    /* those of `closed` by which git runs nothing */
    StrList swept, patterns, ranks;      /* "" for no pattern; a DenialRank as a digit */
    StrList hidden, hidden_identities;   /* only watched */
    StrList git_folders, indexes, heads; /* as guard_index and guard_head gave them */
    StrList evident;                     /* the git folders that the survey knew by their looks */
    StrList doubted;                     /* those that another run's command may have made */
    StrList programs, global_programs;
    StrList work_trees, tree_folders;
} Guard;

/* Call it when the absent names are reserved, and the command has not started. */
Guard guard_take(Arena *arena, const Plan *plan);

/* For a run that is still going, or was when this one was planned. What lies open to its command
 * has not been swept, so the guard no longer takes that for the user's. */
void guard_doubt(Arena *arena, Guard *guard, const Guard *other);

/* Texts that change when git writes a git folder's index, and when it switches, pulls, merges,
 * rebases or resets there. */
const char *guard_index(Arena *arena, const Disk *disk, const char *git_folder);
const char *guard_head(Arena *arena, const Disk *disk, const char *git_folder);

/* The first of `most` paths that is no longer the file that it was, or NULL. `*next` says where to
 * begin, and is moved on. */
const char *guard_find_lapse(const Guard *guard, const Disk *disk, size_t *next, size_t most);

/* As JSON, for another process to sweep by if this one is killed. */
char *guard_print(Arena *arena, const Guard *guard);
bool guard_parse(Arena *arena, const char *file, const char *text, Guard *guard, Error *error);

#endif
